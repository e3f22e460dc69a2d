package dev.holdup.agent;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the owners of the monitors that virtual threads wait for. A monitor does not tell its
 * owner, so that takes a <em>search</em>: a snapshot of one thread after another, the likeliest
 * first. A round searches only while an owner is missing, and for a bounded time; the next goes on
 * from there. A monitor that keeps changing hands would be searched for in every round, so those
 * searches have a {@link TimeBudget}. Monitors are known by their identity hashes.
 */
final class MonitorOwners {
  private static final int MAX_SNAPSHOTS_PER_ROUND = 1000;
  private static final long MAX_NANOS_PER_ROUND = TimeUnit.MILLISECONDS.toNanos(25);

  /** However little CPU the search gets, it has to make headway. */
  private static final int LEAST_SNAPSHOTS_PER_ROUND = 100;

  private static final List<Thread.State> LIKELIEST_STATES =
      List.of(
          Thread.State.RUNNABLE,
          Thread.State.TIMED_WAITING,
          Thread.State.WAITING,
          Thread.State.BLOCKED);

  private final Hook hook;
  private final VirtualThreads threads;
  private final ParkTable table;

  /** What the latest round has found, less the monitors that have been released since. */
  private volatile Map<Integer, Thread> published = new ConcurrentHashMap<>();

  private Map<Integer, Thread> found = new ConcurrentHashMap<>();

  /** The last known owners of the monitors that have been waited for in every round since. */
  private final Map<Integer, Thread> formerOwners = new HashMap<>();

  private final Set<Integer> waitedFor = new HashSet<>();
  private final TimeBudget repeatedSearches = new TimeBudget(System.nanoTime());
  private final Set<Integer> searchedFor = new HashSet<>();
  private Iterator<Thread> candidates = Collections.emptyIterator();
  private int snapshots;
  private long searchedNanos;

  MonitorOwners(Hook hook, VirtualThreads threads, ParkTable table) {
    this.hook = hook;
    this.threads = threads;
    this.table = table;
  }

  /**
   * For any thread. The owner is told once: it can have been the last owner only for one waiter.
   */
  @Nullable Thread takeOwner(int monitor) {
    return published.remove(monitor);
  }

  void note(Thread thread, Snapshot snapshot) {
    snapshot
        .ownedMonitors()
        .forEach(monitor -> found.put(System.identityHashCode(monitor), thread));
  }

  @Nullable Thread ownerOf(int monitor) {
    return found.get(monitor);
  }

  void find(Set<Integer> monitors, Collection<Thread> mounted) throws ReflectiveOperationException {
    Set<Integer> missing = new HashSet<>(monitors);
    waitedFor.addAll(monitors);
    for (int monitor : monitors) {
      Thread earlier = formerOwners.getOrDefault(monitor, published.get(monitor));
      if (earlier != null && !found.containsKey(monitor)) {
        look(earlier);
      }
    }
    missing.removeIf(found::containsKey);
    if (missing.isEmpty() || isSpent()) {
      return;
    }
    long nanoTime = System.nanoTime();
    if (!formerOwners.keySet().containsAll(missing)) {
      search(missing, monitors, mounted);
    } else if (repeatedSearches.hasTimeAt(nanoTime)) {
      search(missing, monitors, mounted);
      repeatedSearches.spend(System.nanoTime() - nanoTime);
    } else {
      hook.overflows.incrementAndGet();
    }
  }

  private void search(Set<Integer> missing, Set<Integer> monitors, Collection<Thread> mounted)
      throws ReflectiveOperationException {
    long startNanoTime = System.nanoTime() - searchedNanos;
    if (searchedFor.addAll(missing) || !candidates.hasNext()) {
      searchedFor.retainAll(monitors);
      candidates = likeliestFirst(mounted).iterator();
    }
    while (!missing.isEmpty() && candidates.hasNext() && !isSpent()) {
      look(candidates.next());
      missing.removeIf(found::containsKey);
      snapshots++;
      searchedNanos = System.nanoTime() - startNanoTime;
    }
    if (missing.isEmpty()) {
      candidates = Collections.emptyIterator();
    } else if (candidates.hasNext()) {
      hook.overflows.incrementAndGet();
    }
  }

  void roundEnds() {
    if (snapshots == 0) {
      candidates = Collections.emptyIterator();
      searchedFor.clear();
    }
    formerOwners.putAll(found);
    formerOwners.keySet().retainAll(waitedFor);
    waitedFor.clear();
    published = found;
    found = new ConcurrentHashMap<>();
    snapshots = 0;
    searchedNanos = 0;
  }

  private boolean isSpent() {
    return snapshots >= MAX_SNAPSHOTS_PER_ROUND
        || (snapshots >= LEAST_SNAPSHOTS_PER_ROUND && searchedNanos >= MAX_NANOS_PER_ROUND);
  }

  private void look(Thread thread) throws ReflectiveOperationException {
    Snapshot snapshot = threads.snapshot(thread);
    if (snapshot != null) {
      note(thread, snapshot);
    }
  }

  /**
   * An owner is at work, so it has parked more recently than idle threads have. If it waits for
   * another monitor, it has done so since before the convoy behind it formed.
   */
  private List<Thread> likeliestFirst(Collection<Thread> mounted)
      throws ReflectiveOperationException {
    List<Park> parked = new ArrayList<>();
    List<Park> blocked = new ArrayList<>();
    table.forEachVirtual(
        park -> (park.awaited == Park.Awaited.MONITOR ? blocked : parked).add(park));
    Comparator<Park> oldestFirst = Comparator.comparingLong(park -> park.startNanoTime);
    List<Thread> order = new ArrayList<>(mounted);
    int share = LEAST_SNAPSHOTS_PER_ROUND / 2;
    parked.stream()
        .sorted(oldestFirst.reversed())
        .limit(share)
        .forEach(park -> order.add(park.thread));
    order.addAll(PlatformThreads.all());
    blocked.stream().sorted(oldestFirst).limit(share).forEach(park -> order.add(park.thread));
    Map<Thread.State, List<Thread>> byState =
        threads.all().stream().collect(Collectors.groupingBy(Thread::getState));
    LIKELIEST_STATES.forEach(state -> order.addAll(byState.getOrDefault(state, List.of())));
    return order;
  }
}
