package dev.holdup.producer.watch;

import dev.holdup.event.ThreadRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of the target's threads wait for a lock, without asking about all of them: one
 * thread's state costs as much as the CPU times of a hundred. A thread that has used no CPU since
 * it was last examined is still doing the same.
 */
final class ThreadTracker {
  private static final int MAX_EXAMINED_PER_ROUND = 48;
  private static final int RECHECKED_PER_ROUND = 4;
  private static final int MAX_THREADS_PER_CALL = 256;
  private static final int ROUNDS_PER_DEADLOCK_SEARCH = 4;

  /** A waiting thread; {@code lasting} if it was in the same wait a round ago. */
  record Waiter(ThreadState state, ThreadRef owner, boolean lasting) {}

  private static final class Tracked {
    final long id;
    long cpuNanos = RemoteThreads.UNKNOWN_CPU_TIME;
    long ranInRound;
    long examinedInRound = -1;
    long examinedNanoTime;
    long progressedInRound;
    @Nullable ThreadState state;

    Tracked(long id) {
      this.id = id;
    }

    boolean ranSinceExamined() {
      return ranInRound > examinedInRound;
    }
  }

  private final RemoteThreads threads;
  private Map<Long, Tracked> tracked = new HashMap<>();
  private long round;
  private int deferred;
  private double fastestWaitsPerSecond;

  ThreadTracker(RemoteThreads threads) {
    this.threads = threads;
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
    for (Tracked thread : tracked.values()) {
      ThreadState state = thread.state;
      if (state != null && state.mayWaitForLock()) {
        ThreadRef owner =
            thread.examinedInRound == round
                ? state.owner()
                : owners.getOrDefault(state.lock(), ThreadRef.NONE);
        waiters.add(new Waiter(state, owner, thread.progressedInRound < round));
      }
    }
    return waiters;
  }

  /** Whether the thread used CPU during the last round, so that its stack may have changed. */
  boolean hasJustRun(long id) {
    Tracked thread = tracked.get(id);
    return thread == null || thread.ranInRound == round;
  }

  /** Threads that had run, but whose examination the last round put off. */
  int deferred() {
    return deferred;
  }

  /** The highest rate at which a thread examined in the last round has been parking. */
  double fastestWaitsPerSecond() {
    return fastestWaitsPerSecond;
  }

  private void noteWhoRan() throws IOException {
    long[] ids = threads.ids();
    long[] cpuNanos = threads.cpuNanos(ids);
    Map<Long, Tracked> alive = new HashMap<>(2 * ids.length);
    for (int i = 0; i < ids.length; i++) {
      Tracked thread = tracked.computeIfAbsent(ids[i], Tracked::new);
      if (cpuNanos[i] != thread.cpuNanos || cpuNanos[i] == RemoteThreads.UNKNOWN_CPU_TIME) {
        thread.cpuNanos = cpuNanos[i];
        thread.ranInRound = round;
      }
      alive.put(ids[i], thread);
    }
    tracked = alive;
  }

  private Set<Long> choose() throws IOException {
    Set<Long> chosen = new LinkedHashSet<>();
    Set<String> locks = new HashSet<>();
    List<Tracked> ran = new ArrayList<>();
    List<Tracked> notifiable = new ArrayList<>();
    for (Tracked thread : tracked.values()) {
      ThreadState state = thread.state;
      if (state != null && state.mayWaitForLock()) {
        // One waiter that has not moved tells the owner for all of them.
        if (thread.ranSinceExamined() || locks.add(state.lock())) {
          chosen.add(thread.id);
        }
      } else if (thread.ranSinceExamined()) {
        ran.add(thread);
      } else if (state != null && state.mayBeInObjectWait()) {
        notifiable.add(thread);
      }
    }
    Comparator<Tracked> longestUnseen = Comparator.comparingLong(thread -> thread.examinedInRound);
    // Those that have been still for longest are the likeliest to be stuck.
    ran.sort(
        Comparator.<Tracked>comparingLong(thread -> thread.ranInRound)
            .thenComparing(longestUnseen));
    int limit = round == 1 ? ran.size() : MAX_EXAMINED_PER_ROUND;
    ran.stream().limit(limit).forEach(thread -> chosen.add(thread.id));
    notifiable.stream()
        .sorted(longestUnseen)
        .limit(RECHECKED_PER_ROUND)
        .forEach(thread -> chosen.add(thread.id));
    deferred = Math.max(0, ran.size() - limit);
    if (deferred > 0 && round % ROUNDS_PER_DEADLOCK_SEARCH == 0) {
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
    if (before == null || state == null || before.progress() != state.progress()) {
      thread.progressedInRound = round;
    }
    if (before != null && state != null) {
      fastestWaitsPerSecond =
          Math.max(
              fastestWaitsPerSecond,
              (state.waits() - before.waits()) * 1e9 / (nanoTime - thread.examinedNanoTime));
    }
    thread.state = state;
    thread.examinedInRound = round;
    thread.examinedNanoTime = nanoTime;
  }
}
