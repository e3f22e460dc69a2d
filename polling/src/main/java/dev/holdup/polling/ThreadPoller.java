package dev.holdup.polling;

import dev.holdup.polling.Round.Waiter;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Polls one JVM's threads. A round first asks what needs no safepoint, and then takes all the
 * snapshots that its three reporters want in one call, so that it stops the JVM at most once.
 */
public final class ThreadPoller {
  /** The agent's thread that polls. Its own waits and safepoints are no findings. */
  public static final String AGENT_THREAD = "holdup-sampler";

  /** Recursion in a library can put the application's frames far down. */
  private static final int DEEP_STACK_FRAMES = 256;

  /** Sweeps may stop a small JVM this often a second on average, and save up for ten seconds. */
  private static final int SWEEP_SAMPLES_PER_SECOND = 4;

  /** Stopping a JVM costs about twice as much with this many threads as with a few. */
  private static final int THREADS_PER_STOP = 500;

  private final Threads threads;
  private final LongSupplier nanoTime;
  private final LongUnaryOperator toTimeNanos;
  private final HeapRoom room;
  private final ThreadTracker tracker;
  private final WaitSampler waitSampler;
  private final StandingThreads standing;
  private final RunningThreads running;
  private final Timers timers;
  private final Allowance sweepSamples;
  private final @Nullable Sweeps sweeps;
  private int sweepSampleCost = 1;

  private ThreadPoller(
      Threads threads,
      int roundsPerSecond,
      LongSupplier nanoTime,
      LongUnaryOperator toTimeNanos,
      Timers timers,
      HeapRoom room,
      @Nullable Sweeps sweeps,
      Consumer<Observation> out) {
    this.threads = threads;
    this.nanoTime = nanoTime;
    this.toTimeNanos = toTimeNanos;
    this.timers = timers;
    this.room = room;
    this.sweeps = sweeps;
    standing = new StandingThreads(out, timers);
    tracker = new ThreadTracker(threads, roundsPerSecond);
    waitSampler = new WaitSampler(tracker::hasJustRun, out);
    running = new RunningThreads(out);
    sweepSamples =
        new Allowance(SWEEP_SAMPLES_PER_SECOND / roundsPerSecond, 10 * SWEEP_SAMPLES_PER_SECOND);
  }

  /** For another JVM, whose time {@code toTimeNanos} gives for a reading of {@code nanoTime}. */
  public static ThreadPoller fromOutside(
      Threads threads,
      int roundsPerSecond,
      LongSupplier nanoTime,
      LongUnaryOperator toTimeNanos,
      Timers timers,
      HeapRoom room,
      Consumer<Observation> out) {
    return new ThreadPoller(
        threads, roundsPerSecond, nanoTime, toTimeNanos, timers, room, null, out);
  }

  /**
   * For the caller's own JVM. A {@link #sweep} must come just before each round, and observations
   * are stamped with {@code nanoTime}.
   */
  public static ThreadPoller fromInside(
      Threads threads,
      int roundsPerSecond,
      LongSupplier nanoTime,
      HeapRoom room,
      Consumer<Observation> out) {
    return new ThreadPoller(
        threads,
        roundsPerSecond,
        nanoTime,
        LongUnaryOperator.identity(),
        new RegularWaits(),
        room,
        new Sweeps(threads),
        out);
  }

  /** Returns the time of its observations. */
  public long round() throws IOException {
    Round round = tracker.nextRound(nanoTime.getAsLong());
    if (timers instanceof RegularWaits learner) {
      learner.learn(round);
    }
    sweepSamples.nextRound();
    sweepSampleCost = 1 + round.threads().size() / THREADS_PER_STOP;
    waitSampler.nextRound();
    List<Waiter> waiters = sweeps == null ? round.waiters() : sweeps.takeWaiters();
    boolean holderUnknown = standing.waitForUnknownHolder(round.nanoTime());
    Set<Long> wanted =
        new LinkedHashSet<>(running.wantingStacks(round, holderUnknown, room.stacks() / 2));
    wanted.addAll(standing.wantingStacks(round, room.stacks() - wanted.size()));
    Snapshots snapshots = sampleWaiters(waiters, wanted);
    standing.emit(round, snapshots.byThread(), snapshots.timeNanos());
    running.emit(round, snapshots.byThread(), snapshots.timeNanos());
    return snapshots.timeNanos();
  }

  /** Takes the threads that may be waiting for a lock now, and samples them if there is news. */
  public void sweep(long[] waitingIds) throws IOException {
    if (sweeps == null) {
      throw new IllegalStateException("sweeps are for polling from inside");
    }
    sweeps.next(waitingIds);
    if (sweeps.mayHaveNews() && sweepSamples.has(sweepSampleCost) && sweeps.findNews()) {
      sweepSamples.take(sweepSampleCost);
      sampleWaiters(sweeps.takeWaiters(), Set.of());
    }
  }

  private record Snapshots(Map<Long, ThreadState> byThread, long timeNanos) {}

  /**
   * The snapshots of {@code others} are taken in the same stop, and come first if room is short.
   */
  private Snapshots sampleWaiters(List<Waiter> waiters, Set<Long> others) throws IOException {
    Set<Long> wanted = new LinkedHashSet<>(others);
    for (long id : waitSampler.wantingStacks(waiters)) {
      if (wanted.size() < room.stacks()) {
        wanted.add(id);
      }
    }
    long startNanoTime = nanoTime.getAsLong();
    Map<Long, ThreadState> byThread =
        threads.snapshots(wanted, others.isEmpty() ? ThreadState.STACK_FRAMES : DEEP_STACK_FRAMES);
    long spentNanos = nanoTime.getAsLong() - startNanoTime;
    waitSampler.spent(spentNanos);
    long timeNanos = toTimeNanos.applyAsLong(startNanoTime + spentNanos / 2);
    waitSampler.emit(waiters, byThread, timeNanos);
    return new Snapshots(byThread, timeNanos);
  }

  /**
   * Says that a wait or call of the thread ended at this time. Polling alone cannot tell one native
   * call from the next at the same line.
   */
  public void waitEnded(long threadId, long timeNanos) {
    standing.waitEnded(threadId, timeNanos);
  }

  /** The threads that stand in a native call. */
  public long[] idsStandingInCalls() {
    return standing.idsInCalls();
  }

  /** The next round voids what was said and finds it anew. For when some of it was lost. */
  public void reset() {
    standing.reset();
  }

  /** Says again of each thread whether it stands or moves, for a reader that has just begun. */
  public void repeat() {
    long now = nanoTime.getAsLong();
    waitSampler.repeat();
    standing.repeat(now, toTimeNanos.applyAsLong(now));
  }

  /** Examinations and snapshots that the last round put off. */
  public long deferredChecks() {
    return tracker.deferred() + (long) standing.deferred();
  }

  /** The highest rate at which a thread examined in the last round has been parking. */
  public double fastestWaitsPerSecond() {
    return tracker.fastestWaitsPerSecond();
  }
}
