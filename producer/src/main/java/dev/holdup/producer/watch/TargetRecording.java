package dev.holdup.producer.watch;

import dev.holdup.producer.jfr.RecordingFeed;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import javax.management.JMX;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import jdk.management.jfr.FlightRecorderMXBean;

/**
 * The watcher's recording in the target. It has a lease: unless that is renewed it stops by itself,
 * so a watcher that is killed does not go on costing the target anything.
 */
final class TargetRecording implements Closeable {
  private static final String NAME = "holdup-watch";
  private static final Duration LEASE = Duration.ofMinutes(5);
  private static final Duration RENEWAL = Duration.ofMinutes(2);
  private static final int MAX_SIZE_BYTES = 64 << 20;
  private static final int BLOCK_BYTES = 1 << 20;
  private static final int MAX_BLOCKS_PER_READ = 8;

  /** The JVM flushes once a second, so asking any sooner after a flush is in vain. */
  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(950);

  private final FlightRecorderMXBean recorder;
  private final RecordingFeed feed;
  private final TargetClock clock;
  private final long startNanoTime = System.nanoTime();
  private long recordingId = -1;
  private long streamId = -1;
  private long renewedNanoTime = startNanoTime;
  private long flushSeenNanoTime = startNanoTime;

  /** Takes over the feed. */
  TargetRecording(Target target, RecordingFeed feed) {
    this.feed = feed;
    this.clock = target.clock();
    try {
      recorder =
          JMX.newMXBeanProxy(
              target.beans(),
              new ObjectName(FlightRecorderMXBean.MXBEAN_NAME),
              FlightRecorderMXBean.class);
    } catch (MalformedObjectNameException e) {
      throw new IllegalStateException(e);
    }
  }

  void start(Map<String, String> settings) throws IOException {
    recordingId = recorder.newRecording();
    recorder.setRecordingOptions(
        recordingId,
        Map.of(
            "name",
            NAME,
            "disk",
            "true",
            "maxSize",
            String.valueOf(MAX_SIZE_BYTES),
            "maxAge",
            LEASE.toSeconds() + " s",
            "duration",
            LEASE.toSeconds() + " s"));
    apply(settings);
    recorder.startRecording(recordingId);
    streamId =
        recorder.openStream(
            recordingId, Map.of("streamVersion", "1.0", "blockSize", String.valueOf(BLOCK_BYTES)));
  }

  void apply(Map<String, String> settings) {
    recorder.setRecordingSettings(recordingId, settings);
  }

  /** Emits what the target has flushed since the last call. */
  void read() throws IOException {
    for (int blocks = 0;
        blocks < MAX_BLOCKS_PER_READ && System.nanoTime() - flushSeenNanoTime >= QUIET_NANOS;
        blocks++) {
      byte[] block = recorder.readStream(streamId);
      long nanoTime = System.nanoTime();
      if (block == null) {
        throw new IOException("the recording was closed");
      }
      if (block.length == 0) {
        break;
      }
      OptionalLong flushNanos = feed.add(block);
      if (flushNanos.isPresent()) {
        clock.sawFlush(flushNanos.getAsLong(), nanoTime);
        // A flush that was seen late, such as a chunk's end, says nothing about the next one.
        flushSeenNanoTime = nanoTime - Math.max(0, clock.at(nanoTime) - flushNanos.getAsLong());
      }
    }
    if (System.nanoTime() - renewedNanoTime > RENEWAL.toNanos()) {
      renew();
    }
  }

  void renew() throws IOException {
    renewedNanoTime = System.nanoTime();
    Duration sinceStart = LEASE.plusNanos(renewedNanoTime - startNanoTime);
    recorder.setRecordingOptions(recordingId, Map.of("duration", sinceStart.toSeconds() + " s"));
    // A snapshot starts a new chunk. Each flush costs more to read the longer its chunk has grown.
    recorder.closeRecording(recorder.takeSnapshot());
  }

  @Override
  public void close() throws IOException {
    try (feed) {
      if (streamId >= 0) {
        recorder.closeStream(streamId);
      }
      if (recordingId >= 0) {
        recorder.closeRecording(recordingId);
      }
    }
  }
}
