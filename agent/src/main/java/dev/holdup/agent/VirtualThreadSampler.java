package dev.holdup.agent;

import dev.holdup.polling.IdleStacks;
import dev.holdup.polling.JavaNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records the virtual threads that stand, and those that own what they wait for. Each sample stands
 * alone, so a recording can start at any time. Only one thread calls it.
 */
final class VirtualThreadSampler {
  private record Sample(
      Snapshot snapshot,
      @Nullable Park park,
      @Nullable Object blocker,
      @Nullable Thread lockOwner) {}

  private final VirtualThreads threads;
  private final ParkTable table;
  private final LockOwners lockOwners;
  private final MonitorOwners monitorOwners;
  private final StandingVirtualThreads standing;

  VirtualThreadSampler(
      Hook hook,
      VirtualThreads threads,
      ParkTable table,
      LockOwners lockOwners,
      MonitorOwners monitorOwners) {
    this.threads = threads;
    this.table = table;
    this.lockOwners = lockOwners;
    this.monitorOwners = monitorOwners;
    standing = new StandingVirtualThreads(hook, threads, table);
  }

  void round() throws ReflectiveOperationException {
    Map<Thread, Thread> carriers = threads.mounted();
    Deque<Thread> due = new ArrayDeque<>(withoutIdleWorkers(standing.choose(carriers)));
    Set<Thread> looked = new HashSet<>();
    Map<Thread, Sample> samples = new LinkedHashMap<>();
    // An owner may wait for another lock or monitor, and so on.
    while (!due.isEmpty()) {
      Set<Integer> monitors = new HashSet<>();
      while (!due.isEmpty()) {
        Thread thread = due.remove();
        Sample sample =
            threads.isVirtual(thread) && looked.add(thread)
                ? sample(thread, carriers.containsKey(thread))
                : null;
        if (sample != null) {
          samples.put(thread, sample);
          if (sample.snapshot().monitor() != null) {
            monitors.add(System.identityHashCode(sample.blocker()));
          } else if (sample.lockOwner() != null) {
            due.add(sample.lockOwner());
          }
        }
      }
      monitorOwners.find(monitors, carriers.keySet());
      monitors.stream().map(monitorOwners::ownerOf).filter(Objects::nonNull).forEach(due::add);
    }
    StackTexts stacks = new StackTexts();
    samples.forEach((thread, sample) -> write(thread, sample, stacks));
    monitorOwners.roundEnds();
  }

  /** All that are parked on one pool's queue are idle, so one stack is enough to leave them out. */
  private List<Thread> withoutIdleWorkers(List<Thread> chosen) {
    IdentityHashMap<Object, List<Thread>> byBlocker = new IdentityHashMap<>();
    for (Thread thread : chosen) {
      Object blocker = LockSupport.getBlocker(thread);
      byBlocker
          .computeIfAbsent(
              Park.Awaited.of(blocker) == Park.Awaited.OTHER_OBJECT ? blocker : thread,
              unused -> new ArrayList<>())
          .add(thread);
    }
    Set<Thread> kept = new LinkedHashSet<>(chosen);
    for (List<Thread> alike : byBlocker.values()) {
      if (alike.size() > 1
          && IdleStacks.waitsForTask(JavaNames.stack(List.of(alike.get(0).getStackTrace())))) {
        alike.forEach(kept::remove);
      }
    }
    return List.copyOf(kept);
  }

  /** Null if it has moved on meanwhile, or only waits for a carrier. */
  private @Nullable Sample sample(Thread thread, boolean mounted)
      throws ReflectiveOperationException {
    Park park = table.find(thread);
    Object blocker = LockSupport.getBlocker(thread);
    Thread owner = lockOwners.of(blocker);
    Snapshot snapshot = threads.snapshot(thread);
    if (snapshot == null || snapshot.stack().length == 0 || table.find(thread) != park) {
      return null;
    }
    monitorOwners.note(thread, snapshot);
    if (park == null
        && snapshot.state() != Thread.State.BLOCKED
        && Stream.of(snapshot.stack())
            .noneMatch(frame -> frame.getClassName().equals(LockSupport.class.getName()))) {
      standing.forgetEarlierWait(thread);
    }
    return switch (snapshot.state()) {
      case BLOCKED -> new Sample(snapshot, park, snapshot.monitor(), null);
      case WAITING, TIMED_WAITING -> new Sample(snapshot, park, blocker, owner);
      case RUNNABLE -> mounted && park == null ? new Sample(snapshot, null, null, null) : null;
      case NEW, TERMINATED -> null;
    };
  }

  private void write(Thread thread, Sample sample, StackTexts stacks) {
    Park park = sample.park();
    // The search for owners takes time, and a sample must not come after the end of its wait.
    if (park != null && table.find(thread) != park) {
      return;
    }
    Snapshot snapshot = sample.snapshot();
    Object blocker = sample.blocker();
    Events.VirtualThreadSample event = new Events.VirtualThreadSample();
    event.sampledThread = thread;
    boolean awaitsClass = snapshot.state() == Thread.State.RUNNABLE && standing.awaitsClass(thread);
    event.state = awaitsClass ? "CLASS_INIT" : snapshot.state().name();
    event.parkedClass = blocker == null ? null : blocker.getClass();
    event.parkedHash = System.identityHashCode(blocker);
    event.parkedFor = standing.nanosInPlace(thread, park);
    event.owner =
        snapshot.monitor() != null ? monitorOwners.ownerOf(event.parkedHash) : sample.lockOwner();
    String frames = stacks.put(StackTexts.of(snapshot.stack()), event);
    event.commit();
    if (park != null && park.awaited == Park.Awaited.MONITOR) {
      park.blockage = Park.Blockage.of(snapshot, frames);
    }
  }
}
