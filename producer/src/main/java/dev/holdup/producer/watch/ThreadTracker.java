package dev.holdup.producer.watch;

import dev.holdup.event.ThreadRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of the target's threads wait for a lock, without asking about all of them: one
 * thread's state costs as much as the CPU times of a hundred. A thread that has used no CPU since
 * it was last examined is still doing the same.
 */
final class ThreadTracker {
  private static final int RUNNING_PER_ROUND = 6;
  private static final int STILL_PER_ROUND = 12;
  private static final int MAX_SAVED_EXAMINATIONS = 256;
  private static final int RECHECKED_PER_LOOK = 16;

  /** While no thread is seen to wait for a lock, those that run are examined less often. */
  private static final int CALM_SECONDS = 10;

  private static final int MAX_THREADS_PER_CALL = 256;

  /** Among many threads, those that have not run lately take turns to have their time read. */
  private static final int ROUNDS_UNTIL_DORMANT = 2;

  private static final int DORMANT_PER_ROUND = 400;

  /** A waiting thread; {@code lasting} if it was in the same wait a round ago. */
  record Waiter(ThreadState state, ThreadRef owner, boolean lasting) {}

  private static final class Tracked {
    final long id;
    long cpuNanos = RemoteThreads.UNKNOWN_CPU_TIME;
    long ranInRound;
    long examinedInRound = -1;
    long examinedNanoTime;
    boolean waits;
    boolean lasting;
    @Nullable ThreadState state;

    Tracked(long id) {
      this.id = id;
    }

    boolean ranSinceExamined() {
      return ranInRound > examinedInRound;
    }
  }

  private final RemoteThreads threads;
  private final int roundsPerSecond;
  private Map<Long, Tracked> tracked = new HashMap<>();
  private long[] trackedIds = {};
  private Tracked[] trackedInOrder = {};
  private long round;
  private long waiterSeenInRound;
  private int savedExaminations = MAX_SAVED_EXAMINATIONS;
  private int deferred;
  private double fastestWaitsPerSecond;

  ThreadTracker(RemoteThreads threads, int roundsPerSecond) {
    this.threads = threads;
    this.roundsPerSecond = roundsPerSecond;
  }

  List<Waiter> findWaiters() throws IOException {
    round++;
    fastestWaitsPerSecond = 0;
    noteWhoRan();
    List<Long> chosen = new ArrayList<>(choose());
    Map<String, ThreadRef> owners = new HashMap<>();
    for (int from = 0; from < chosen.size(); from += MAX_THREADS_PER_CALL) {
      List<Long> ids = chosen.subList(from, Math.min(chosen.size(), from + MAX_THREADS_PER_CALL));
      Map<Long, ThreadState> states = threads.states(ids);
      ids.forEach(id -> update(id, states.get(id)));
      states.values().stream()
          .filter(ThreadState::mayWaitForLock)
          .forEach(state -> owners.put(state.lock(), state.owner()));
    }
    List<Waiter> waiters = new ArrayList<>();
    for (Tracked thread : trackedInOrder) {
      ThreadState state = thread.state;
      if (state != null && thread.waits && !thread.ranSinceExamined()) {
        ThreadRef owner =
            thread.examinedInRound == round
                ? state.owner()
                : owners.getOrDefault(state.lock(), ThreadRef.NONE);
        waiters.add(new Waiter(state, owner, thread.lasting || thread.ranInRound < round));
      }
    }
    waiterSeenInRound = waiters.isEmpty() ? waiterSeenInRound : round;
    return waiters;
  }

  /** Whether the thread used CPU during the last round, so that its stack may have changed. */
  boolean hasJustRun(long id) {
    Tracked thread = tracked.get(id);
    return thread == null || thread.ranInRound == round;
  }

  /** Threads that had run and then stopped, but whose examination the last round put off. */
  int deferred() {
    return deferred;
  }

  /** The highest rate at which a thread examined in the last round has been parking. */
  double fastestWaitsPerSecond() {
    return fastestWaitsPerSecond;
  }

  private void noteWhoRan() throws IOException {
    long[] ids = threads.ids();
    if (!Arrays.equals(ids, trackedIds)) {
      trackedIds = ids;
      trackedInOrder =
          LongStream.of(ids)
              .mapToObj(id -> tracked.computeIfAbsent(id, Tracked::new))
              .toArray(Tracked[]::new);
      tracked = new HashMap<>();
      Stream.of(trackedInOrder).forEach(thread -> tracked.put(thread.id, thread));
    }
    int turn = Math.min(roundsPerSecond, ids.length / DORMANT_PER_ROUND + 1);
    List<Tracked> asked = new ArrayList<>();
    for (Tracked thread : trackedInOrder) {
      if (thread.waits
          || thread.cpuNanos == RemoteThreads.UNKNOWN_CPU_TIME
          || round - thread.ranInRound <= ROUNDS_UNTIL_DORMANT
          || (thread.id + round) % turn == 0) {
        asked.add(thread);
      }
    }
    long[] cpuNanos = threads.cpuNanos(asked.stream().mapToLong(thread -> thread.id).toArray());
    for (int i = 0; i < cpuNanos.length; i++) {
      Tracked thread = asked.get(i);
      if (cpuNanos[i] != thread.cpuNanos || cpuNanos[i] == RemoteThreads.UNKNOWN_CPU_TIME) {
        thread.cpuNanos = cpuNanos[i];
        thread.ranInRound = round;
      }
    }
  }

  private Set<Long> choose() throws IOException {
    Set<Long> chosen = new LinkedHashSet<>();
    Set<String> locks = new HashSet<>();
    List<Tracked> running = new ArrayList<>();
    List<Tracked> still = new ArrayList<>();
    List<Tracked> notifiable = new ArrayList<>();
    for (Tracked thread : trackedInOrder) {
      ThreadState state = thread.state;
      if (state != null && state.servesTheWatcher()) {
        continue;
      }
      if (thread.ranSinceExamined()) {
        if (thread.waits && thread.lasting) {
          // A blocked thread wakes now and then to check its lock.
          chosen.add(thread.id);
        } else if (round > 1
            && thread.ranInRound == round
            && thread.cpuNanos != RemoteThreads.UNKNOWN_CPU_TIME) {
          running.add(thread);
        } else {
          still.add(thread);
        }
      } else if (state != null && thread.waits) {
        thread.lasting = true;
        // One waiter that has not moved tells the owner for all of them.
        if (locks.add(state.lock())) {
          chosen.add(thread.id);
        }
      } else if (state != null && state.mayBeInObjectWait()) {
        notifiable.add(thread);
      }
    }
    Comparator<Tracked> longestUnseen = Comparator.comparingLong(thread -> thread.examinedInRound);
    boolean fullLook = round % roundsPerSecond == 0;
    boolean calm = !fullLook && round - waiterSeenInRound > (long) CALM_SECONDS * roundsPerSecond;
    running.stream()
        .sorted(longestUnseen)
        .limit(calm ? 0 : RUNNING_PER_ROUND)
        .forEach(thread -> chosen.add(thread.id));
    // In fewer, larger calls: a call costs the target more than a thread does.
    notifiable.stream()
        .sorted(longestUnseen)
        .limit(fullLook ? RECHECKED_PER_LOOK : 0)
        .forEach(thread -> chosen.add(thread.id));
    // Those that have been still for longest are the likeliest to be stuck.
    still.sort(
        Comparator.<Tracked>comparingLong(thread -> thread.ranInRound)
            .thenComparing(longestUnseen));
    int examined = round == 1 ? still.size() : Math.min(still.size(), savedExaminations);
    still.subList(0, examined).forEach(thread -> chosen.add(thread.id));
    savedExaminations =
        Math.min(
            MAX_SAVED_EXAMINATIONS,
            savedExaminations + STILL_PER_ROUND - (round == 1 ? 0 : examined));
    deferred = still.size() - examined;
    // A thread blocked on a monitor wakes once a second, so slow rounds seldom see it still.
    boolean mayMissBlocked = roundsPerSecond <= 2 && running.size() > RUNNING_PER_ROUND;
    if (fullLook && (deferred > 0 || mayMissBlocked)) {
      LongStream.of(threads.deadlockedIds()).forEach(chosen::add);
    }
    return chosen;
  }

  private void update(long id, @Nullable ThreadState state) {
    Tracked thread = tracked.get(id);
    if (thread == null) {
      return;
    }
    long nanoTime = System.nanoTime();
    ThreadState before = thread.state;
    thread.lasting = before != null && state != null && before.progress() == state.progress();
    if (before != null && state != null) {
      fastestWaitsPerSecond =
          Math.max(
              fastestWaitsPerSecond,
              (state.waits() - before.waits()) * 1e9 / (nanoTime - thread.examinedNanoTime));
    }
    thread.state = state;
    thread.waits = state != null && state.mayWaitForLock();
    thread.examinedInRound = round;
    thread.examinedNanoTime = nanoTime;
  }
}
