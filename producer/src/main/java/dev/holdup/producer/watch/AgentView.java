package dev.holdup.producer.watch;

import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.producer.jfr.RepositoryFeed;
import dev.holdup.producer.jfr.SampledThreads;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives the agent its orders, and reads its recording from the JVM's repository. Nothing here waits
 * for the JVM once it has begun, so a frozen one only falls silent.
 */
final class AgentView implements View {
  private static final long BEGIN_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final long LEAVE_NANOS = TimeUnit.SECONDS.toNanos(4);
  private static final long RESTART_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** The JVM flushes once a second. Around then its chunk is checked often, and else seldom. */
  private static final long FLUSH_DUE_NANOS = TimeUnit.MILLISECONDS.toNanos(980);

  private static final long FLUSH_OVERDUE_NANOS = TimeUnit.MILLISECONDS.toNanos(1300);
  private static final long SHORT_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LONG_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final AgentTarget target;
  private final TraceSink sink;
  private final Consumer<String> warnings;
  private final Thresholds thresholds;
  private final ParkBursts bursts = new ParkBursts();
  private final SampledThreads sampledThreads = SampledThreads.live();
  private String state = "waiting";

  /** Tells the agent's recordings apart. "" before the first. */
  private String recordingStart = "";

  private @Nullable Repository repository;
  private long flushNanoTime = System.nanoTime();
  private long retryNanoTime = System.nanoTime();

  /** By the JVM's clock. */
  private long readUpToNanos;

  private String failure = "";
  private boolean exited;

  AgentView(
      AgentTarget target, TraceSink out, Consumer<TraceEvent> observer, WatchOptions options) {
    this.target = target;
    warnings = options.warnings();
    thresholds =
        Thresholds.withAgent(
            options.threshold(),
            new Saturation(target.cores, target.process::cpuNanos),
            System.nanoTime());
    sink = new WatchSink(out, event -> true, observer.andThen(thresholds::observe));
  }

  @Override
  public void begin() throws IOException, InterruptedException {
    target.lease.order(thresholds.settings(false));
    long deadlineNanoTime = System.nanoTime() + BEGIN_NANOS;
    while (state.equals("waiting") && !exited && System.nanoTime() - deadlineNanoTime < 0) {
      TimeUnit.NANOSECONDS.sleep(SHORT_STEP_NANOS);
      step();
    }
  }

  @Override
  public long step() {
    long nanoTime = System.nanoTime();
    // First, so that all that it wrote before its exit is read.
    exited =
        (repository == null || nanoTime - flushNanoTime > FLUSH_OVERDUE_NANOS)
            && target.process.hasExited();
    if (nanoTime - retryNanoTime >= 0) {
      try {
        readStatus();
        boolean behind = readRecording();
        giveOrders(nanoTime);
        if (behind) {
          exited = false;
          return SHORT_STEP_NANOS;
        }
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        fail(e);
      }
    }
    if (state.equals("ended")) {
      throw new WatchException("the agent has left " + target.name());
    }
    long sinceFlushNanos = System.nanoTime() - flushNanoTime;
    return sinceFlushNanos > FLUSH_OVERDUE_NANOS
        ? LONG_STEP_NANOS
        : Math.max(SHORT_STEP_NANOS, Math.min(LONG_STEP_NANOS, FLUSH_DUE_NANOS - sinceFlushNanos));
  }

  private void readStatus() throws IOException {
    Properties status = target.lease.status();
    String former = state;
    state = status.getProperty("state", former);
    if (state.equals("recording")) {
      follow(status);
    } else if (state.equals("standby") && !former.equals(state)) {
      warnings.accept(STANDING_BY);
    } else if (state.equals("failed") && !former.equals(state)) {
      warnings.accept(
          "the flight recorder does not start ("
              + status.getProperty("problem")
              + "); still trying");
      sink.covers(epochNanos(Instant.now()));
      sink.blindSpot(NO_RECORDER);
    }
  }

  private void follow(Properties status) throws IOException {
    String start = status.getProperty("notBefore", "");
    String path = status.getProperty("repository", "");
    if (!start.equals(recordingStart)) {
      boolean first = recordingStart.isEmpty();
      recordingStart = start;
      open(path, epochNanos(Instant.parse(start)));
      if (!first) {
        warnings.accept("the flight recording was stopped; the agent has started another");
        gap(RECORDING_FAILED);
      } else if (Boolean.parseBoolean(status.getProperty("followsLostWatcher"))) {
        gap(WATCHER_LOST);
      }
    } else if (repository == null) {
      // What could not be read is passed over, so that nothing of it is counted twice.
      open(path, epochNanos(Instant.now()));
      target.lease.order(Map.of("newChunk", Long.toString(readUpToNanos)));
      gap(RECORDING_FAILED);
    } else {
      repository.movedTo(path);
    }
  }

  private void open(String path, long notBeforeNanos) {
    close();
    RepositoryFeed feed =
        new RepositoryFeed(sink, target.jvm.processId(), () -> gap(FELL_BEHIND), sampledThreads);
    repository = new Repository(target.process, path, notBeforeNanos, feed);
    flushNanoTime = System.nanoTime();
    readUpToNanos = notBeforeNanos;
    sink.covers(readUpToNanos);
  }

  /** Reads one chunk, so that a flood cannot put off the orders. Returns whether another waits. */
  private boolean readRecording() throws IOException {
    if (repository == null) {
      return false;
    }
    OptionalLong flushNanos = repository.read();
    if (flushNanos.isPresent()) {
      readUpToNanos = flushNanos.getAsLong();
      long ageNanos = epochNanos(Instant.now()) - readUpToNanos;
      flushNanoTime = System.nanoTime() - Math.max(0, Math.min(LONG_STEP_NANOS, ageNanos));
      failure = "";
    }
    // Chunks that follow the recording's end are someone else's.
    return state.equals("recording") && repository.advance();
  }

  private void giveOrders(long nanoTime) throws IOException {
    if (thresholds.adapt(nanoTime)) {
      target.lease.order(thresholds.settings(false));
    }
    long burstNanos = bursts.dueNanos(sampledThreads.takeFastestParksPerSecond(), nanoTime);
    if (burstNanos > 0) {
      sink.count(ParkBursts.COUNTER, 1);
      target.lease.order(Map.of("burst", nanoTime + " " + burstNanos));
    }
  }

  private void fail(Throwable cause) {
    close();
    retryNanoTime = System.nanoTime() + RESTART_NANOS;
    if (failure.isEmpty() && !target.process.hasExited()) {
      failure = WatchException.rootMessage(cause);
      warnings.accept(
          "cannot read the flight recording (" + failure + "); going on with a new chunk");
      gap(RECORDING_FAILED);
    }
  }

  private void gap(String cause) {
    sampledThreads.forget();
    sink.event(new Gap(readUpToNanos, ThreadRef.NONE, 0, cause));
  }

  private static long epochNanos(Instant time) {
    return ChronoUnit.NANOS.between(Instant.EPOCH, time);
  }

  @Override
  public boolean targetHasExited() {
    return exited;
  }

  @Override
  public boolean isStandingBy() {
    return state.equals("standby");
  }

  @Override
  public void restate() {
    sampledThreads.restate();
  }

  /** The agent ends the recording, and so the chunk, with all that had not been flushed. */
  @Override
  public void finish() throws InterruptedException {
    long deadlineNanoTime = System.nanoTime() + LEAVE_NANOS;
    try {
      boolean behind = readRecording();
      while (behind && System.nanoTime() - deadlineNanoTime < 0) {
        behind = readRecording();
      }
      if (behind) {
        gap(FELL_BEHIND);
      }
      target.lease.release();
      while (!"ended".equals(target.lease.status().getProperty("state"))
          && !target.process.hasExited()
          && System.nanoTime() - deadlineNanoTime < 0) {
        TimeUnit.NANOSECONDS.sleep(SHORT_STEP_NANOS);
      }
      if (repository != null) {
        repository.read();
      }
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  @Override
  public void close() {
    try {
      if (repository != null) {
        repository.close();
      }
    } catch (IOException onlyRead) {
      // Nothing is lost.
    }
    repository = null;
  }
}
