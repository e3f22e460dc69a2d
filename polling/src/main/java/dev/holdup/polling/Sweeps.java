package dev.holdup.polling;

import dev.holdup.polling.Round.Waiter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows the threads that wait for locks from sweep to sweep, and says when they are worth a
 * sample ahead of the next round: when a wait has outlasted a sweep and has no sample yet. A waiter
 * whose lock's owner waits too gets two, which is what proves a deadlock.
 *
 * <p>A busy JVM has some brief wait at most sweeps. While it does, waiters are examined only once
 * one of them has been there for two.
 */
final class Sweeps {
  private static final int EXAMINED_PER_SWEEP = 8;
  private static final int SWEEPS_UNTIL_CALM = 20;

  private static final class Candidate {
    final long id;
    final long firstSweep;
    @Nullable ThreadState state;
    long examinedInSweep;
    boolean lasting;
    int samples;

    Candidate(long id, long firstSweep) {
      this.id = id;
      this.firstSweep = firstSweep;
    }

    void examined(@Nullable ThreadState now, long sweep) {
      boolean sameWait = now != null && state != null && state.isInSameWait(now);
      lasting = sameWait && (lasting || examinedInSweep < sweep);
      samples = sameWait ? samples : 0;
      state = now != null && now.mayWaitForLock() ? now : null;
      examinedInSweep = sweep;
    }
  }

  private final Threads threads;
  private Map<Long, Candidate> candidates = Map.of();
  private long sweep;
  private long calmFromSweep;
  private boolean hasOldWaiter;

  Sweeps(Threads threads) {
    this.threads = threads;
  }

  /** Starts a sweep, with the threads that may be waiting for a lock now. */
  void next(long[] waitingIds) {
    sweep++;
    Map<Long, Candidate> before = candidates;
    candidates = waitingIds.length == 0 ? Map.of() : new LinkedHashMap<>();
    int stayed = 0;
    for (long id : waitingIds) {
      Candidate known = before.get(id);
      stayed += known == null ? 0 : 1;
      candidates.put(id, known == null ? new Candidate(id, sweep) : known);
    }
    hasOldWaiter = stayed > 0;
    if (stayed < before.size()) {
      for (Candidate earlier : before.values()) {
        if (earlier.firstSweep == sweep - 1 && !candidates.containsKey(earlier.id)) {
          calmFromSweep = sweep + SWEEPS_UNTIL_CALM;
        }
      }
    }
  }

  boolean mayHaveNews() {
    return hasOldWaiter || (!candidates.isEmpty() && sweep >= calmFromSweep);
  }

  /** Examines a few of the waiters, and returns whether any wait needs a sample. */
  boolean findNews() throws IOException {
    // Those that one more examination can show to be lasting go first; then all take turns.
    List<Candidate> chosen =
        candidates.values().stream()
            .sorted(
                Comparator.<Candidate, Boolean>comparing(
                        candidate -> candidate.state == null || !needsSample(candidate))
                    .thenComparingLong(candidate -> candidate.examinedInSweep))
            .limit(EXAMINED_PER_SWEEP)
            .toList();
    examine(chosen);
    return chosen.stream().anyMatch(candidate -> candidate.lasting && needsSample(candidate));
  }

  private boolean needsSample(Candidate candidate) {
    ThreadState state = candidate.state;
    return state != null
        && candidate.samples < (candidates.containsKey(state.owner().threadId()) ? 2 : 1);
  }

  /** All waiters as they are now. The caller is about to sample them. */
  List<Waiter> takeWaiters() throws IOException {
    examine(
        candidates.values().stream()
            .filter(candidate -> candidate.examinedInSweep < sweep)
            .toList());
    List<Waiter> waiters = new ArrayList<>();
    for (Candidate candidate : candidates.values()) {
      if (candidate.state != null) {
        waiters.add(new Waiter(candidate.state, candidate.state.owner(), candidate.lasting));
        // Only a lasting wait is sure to get its stack, without which there is no sample.
        candidate.samples = Math.min(2, candidate.samples + (candidate.lasting ? 1 : 0));
      }
    }
    return waiters;
  }

  private void examine(List<Candidate> chosen) throws IOException {
    Map<Long, ThreadState> states =
        threads.states(chosen.stream().map(candidate -> candidate.id).toList());
    chosen.forEach(candidate -> candidate.examined(states.get(candidate.id), sweep));
  }
}
