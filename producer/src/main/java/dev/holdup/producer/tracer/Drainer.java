package dev.holdup.producer.tracer;

import dev.failsafe.FailsafeException;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.SourceOptions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The daemon thread that empties the rings into Kafka. It alone waits when Kafka does not answer.
 */
final class Drainer {
  private static final Logger LOG = LoggerFactory.getLogger(Tracer.class);
  private static final long FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** The rings hold what 25 million spans a second add in this time. */
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private static final int BUSY_EVENTS = 10_000;

  private final Rings rings;
  private final Connection connection;
  private final BatchingSink sink;
  private final Thread thread = new Thread(this::run, "holdup-tracer");
  private volatile boolean stopping;
  private long reportedDrops;

  private Drainer(Rings rings, Connection connection, SourceOptions options) {
    this.rings = rings;
    this.connection = connection;
    this.sink = new BatchingSink(connection, options, Clock.systemUTC());
    sink.source("tracer " + UUID.randomUUID());
    sink.wallClock(Duration.between(Instant.EPOCH, Instant.now()).toNanos() - System.nanoTime());
    sink.covers(System.nanoTime());
  }

  static Drainer start(Rings rings, Connection connection, SourceOptions options) {
    Drainer drainer = new Drainer(rings, connection, options);
    drainer.thread.setDaemon(true);
    drainer.thread.start();
    return drainer;
  }

  void stop(Duration timeout) {
    stopping = true;
    LockSupport.unpark(thread);
    try {
      thread.join(timeout.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (thread.isAlive()) {
      LOG.warn(
          "The tracer closed before Kafka took its last events; {} more were dropped earlier",
          rings.dropped.sum());
      thread.interrupt();
    }
  }

  private void run() {
    try (connection) {
      long flushedNanos = System.nanoTime() - FLUSH_NANOS;
      while (!stopping) {
        long nowNanos = System.nanoTime();
        int drained = drain();
        if (nowNanos - flushedNanos >= FLUSH_NANOS) {
          flushedNanos = nowNanos;
          report(nowNanos);
          sink.flush();
        }
        if (drained < BUSY_EVENTS) {
          LockSupport.parkNanos(REST_NANOS);
        }
      }
      drain();
      report(System.nanoTime());
      sink.finish();
    } catch (FailsafeException | InterruptException abandoned) {
      LOG.debug("Stopped while waiting for Kafka", abandoned);
    }
  }

  private int drain() {
    List<TraceEvent> events = rings.drain();
    events.forEach(sink::event);
    return events.size();
  }

  private void report(long nowNanos) {
    long drops = rings.dropped.sum() - reportedDrops;

    reportedDrops += drops;

    if (drops > 0) {
      sink.event(new Gap(nowNanos, ThreadRef.NONE, drops, "the tracer had no room"));
    }
    sink.count("tracerDroppedEvents", drops);
    sink.count("tracerStrayEnds", rings.strayEnds.sumThenReset());
    sink.count("tracerFoldedNames", rings.names.folded.sumThenReset());
    sink.covers(nowNanos);
  }
}
