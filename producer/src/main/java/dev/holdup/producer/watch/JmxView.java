package dev.holdup.producer.watch;

import dev.holdup.event.TraceEvent;
import dev.holdup.polling.HeapRoom;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Polls a JVM's threads and streams its recording over JMX, and reconnects when that fails. */
final class JmxView implements View {
  private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(84);
  private static final long LAST_FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(1200);
  private static final long SLOW_ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long MAX_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long RECONNECT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int STEPS_PER_SECOND = 12;

  /** A JVM that exits closes its connections first, which is not worth a warning. */
  private static final int UNTOLD_RECONNECTS = 2;

  /** Below this, one round a second for each of the target's cores, to cost it the same share. */
  private static final int MAX_ROUNDS_PER_SECOND = 4;

  private final JmxTarget target;
  private final TraceSink sink;
  private final Consumer<TraceEvent> observer;
  private final Consumer<String> warnings;
  private final Thresholds thresholds;
  private final Poller poller;
  private final int stepsPerRound;
  private final @Nullable Streaming streaming;
  private long steps;
  private long restedNanoTime = System.nanoTime();
  private long failedReconnects;
  private boolean exited;

  JmxView(
      JmxTarget target,
      TraceSink sink,
      Consumer<TraceEvent> observer,
      Routines routines,
      WatchOptions options) {
    this.target = target;
    this.sink = sink;
    this.observer = observer;
    warnings = options.warnings();
    thresholds = Thresholds.withoutAgent(options.threshold(), System.nanoTime());
    WatchSink polled = new WatchSink(sink, event -> true, this::observe);
    WatchSink recorded = new WatchSink(sink, WatchSink::isNoDump, this::observe);
    int roundsPerSecond = Math.min(MAX_ROUNDS_PER_SECOND, target.cores());
    stepsPerRound = STEPS_PER_SECOND / roundsPerSecond;
    poller =
        new Poller(
            new RemoteThreads(target),
            roundsPerSecond,
            System::nanoTime,
            target.clock(),
            routines,
            new HeapRoom(target.maxHeapBytes()),
            polled);
    streaming = target.canStream() ? new Streaming(target, recorded, thresholds, warnings) : null;
  }

  @Override
  public void begin() throws IOException {
    sink.blindSpot(
        "The JVM was watched over JMX, because "
            + target.whyNoAgent
            + ". So its threads were polled at most four times a second, and short holds have no"
            + " stack. Unless it was started with the agent, nothing shows who woke a waiter, the"
            + " waits of virtual threads, executors' queues, or waits below the threshold.");
    if (streaming != null) {
      streaming.step();
    } else {
      String limit =
          "streaming the flight recorder needs JDK 16 or later, so this source shows stuck threads and"
              + " deadlocks, but no finished waits, GC or compilations";
      warnings.accept(limit);
      sink.blindSpot("Threads are only polled: " + limit + ".");
    }
    if (!isStandingBy()) {
      poller.poll();
    }
  }

  @Override
  public long step() throws InterruptedException {
    long nanoTime = System.nanoTime();
    if (!target.isConnected()) {
      reconnect();
      return target.isConnected() || exited ? 0 : RECONNECT_NANOS;
    }
    if (++steps % stepsPerRound == 0 && nanoTime - restedNanoTime >= 0 && !isStandingBy()) {
      poll(nanoTime);
    }
    if (streaming != null && target.isConnected()) {
      streaming.step();
    }
    return nanoTime + STEP_NANOS - System.nanoTime();
  }

  private void poll(long startNanoTime) throws InterruptedException {
    try {
      poller.poll();
    } catch (IOException brokenLinkOrRefusal) {
      // A JVM that has no memory left for a poll may still have its recording to give.
      return;
    }
    if (streaming != null) {
      streaming.targetAnswers();
      streaming.recordBurstIfSpinning(poller.fastestWaitsPerSecond());
    }
    // A JVM this slow is thrashing or starved. Its recording says which, and comes first.
    long tookNanos = System.nanoTime() - startNanoTime;
    restedNanoTime =
        System.nanoTime()
            + (tookNanos > SLOW_ROUND_NANOS ? Math.min(tookNanos, MAX_REST_NANOS) : 0);
  }

  private void reconnect() {
    try {
      if (!target.hasExited()) {
        target.reconnect();
      }
    } catch (IOException | RuntimeException e) {
      if (failedReconnects++ == UNTOLD_RECONNECTS && !target.hasExited()) {
        warnings.accept(
            target.name()
                + " does not answer ("
                + WatchException.rootMessage(e)
                + "); still trying");
      }
    }
    exited = target.hasExited();
    if (target.isConnected()) {
      if (failedReconnects > UNTOLD_RECONNECTS) {
        warnings.accept(target.name() + " answers again");
      }
      failedReconnects = 0;
      sink.count("reconnections", 1);
      poller.restate();
    }
  }

  private void observe(TraceEvent event) {
    thresholds.observe(event);
    poller.observe(event);
    observer.accept(event);
  }

  @Override
  public boolean targetHasExited() {
    return exited;
  }

  @Override
  public boolean isStandingBy() {
    return streaming != null && streaming.isStandingBy();
  }

  @Override
  public void restate() {
    poller.restate();
  }

  /** The waits of the last second come with the next flush. */
  @Override
  public void finish() throws InterruptedException {
    long deadlineNanoTime = System.nanoTime() + LAST_FLUSH_NANOS;
    while (streaming != null
        && streaming.isRecording()
        && target.isConnected()
        && System.nanoTime() - deadlineNanoTime < 0) {
      TimeUnit.NANOSECONDS.sleep(STEP_NANOS);
      streaming.step();
    }
  }

  @Override
  public void close() {
    if (streaming != null) {
      streaming.close();
    }
  }
}
