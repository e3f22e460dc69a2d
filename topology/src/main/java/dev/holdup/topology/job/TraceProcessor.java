package dev.holdup.topology.job;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.TraceBatch;
import dev.holdup.event.Task;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.SchemaRegistry;
import dev.holdup.kafka.Topics;
import dev.holdup.kafka.WireFormat;
import dev.holdup.topology.source.Outputs;
import dev.holdup.topology.source.Partition;
import dev.holdup.wire.AvroRecords;
import dev.holdup.wire.MalformedRecordException;
import dev.holdup.wire.SpanBatchCodec;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects one task's {@link Partition} to its records, its store, the clock and the output topics.
 */
final class TraceProcessor implements Processor<String, byte[], String, byte[]> {
  private static final Logger LOG = LoggerFactory.getLogger(TraceProcessor.class);
  private static final Duration TICK = Duration.ofMillis(20);
  private static final long SWEEP_INTERVAL_MILLIS = 1000;
  private static final long REGISTRY_RETRY_MILLIS = 1000;

  /**
   * A sweep this late means that the thread was held up, perhaps with the producers, by a broker
   * that was down.
   */
  private static final long STALL_MILLIS = 10_000;

  private final Cluster cluster;
  private final JobSettings settings;
  private final Map<Topics.Output, byte[]> prefixes;
  private final long heapBudgetBytes;
  private final Map<String, Task> tasks = new HashMap<>();
  private @Nullable Running running;

  TraceProcessor(
      Cluster cluster,
      JobSettings settings,
      Map<Topics.Output, byte[]> prefixes,
      long heapBudgetBytes) {
    this.cluster = cluster;
    this.settings = settings;
    this.prefixes = prefixes;
    this.heapBudgetBytes = heapBudgetBytes;
    Stream.of(Task.values()).forEach(task -> tasks.put(cluster.topics().input(task), task));
  }

  /** A task that is revived after a failure keeps its processor, so all state starts anew here. */
  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    running = new Running(context);
  }

  @Override
  public void process(Record<String, byte[]> record) {
    requireNonNull(running).process(record);
  }

  @Override
  public void close() {
    if (running != null) {
      running.ticks.cancel();
      running.beforeCommit.unregister();
      running = null;
    }
  }

  private final class Running implements Outputs {
    final ProcessorContext<String, byte[]> context;
    final WireFormat wireFormat = new WireFormat(cluster.registry(), TraceBatch.getClassSchema());
    final AvroRecords records = new AvroRecords();
    final Partition partition;
    final BeforeCommit beforeCommit;
    final Cancellable ticks;
    final CommitPace pace = new CommitPace();
    long listeningSinceMillis;
    long lastSweepMillis;

    /** When the oldest record that was processed since the last sweep was published. */
    long oldestPublishedMillis = Long.MAX_VALUE;

    Running(ProcessorContext<String, byte[]> context) {
      this.context = context;
      partition =
          new Partition(
              new KafkaStoreView.Writable(context.getStateStore(HoldupJob.STORE)),
              this,
              settings.rules(),
              settings.retention(),
              heapBudgetBytes);
      beforeCommit = context.getStateStore(BeforeCommit.NAME);
      beforeCommit.register(
          context,
          () -> {
            partition.save();
            pace.committed(context.currentSystemTimeMs());
          });
      ticks = context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, this::tick);
    }

    void process(Record<String, byte[]> record) {
      oldestPublishedMillis = Math.min(oldestPublishedMillis, record.timestamp());
      pace.processed(record.timestamp(), context.currentSystemTimeMs());
      if (record.key() == null && record.value() == null) {
        pace.hurry(); // A publisher is waiting to see a commit.
        return;
      }
      RecordMetadata origin = context.recordMetadata().orElseThrow();
      String key = Objects.requireNonNullElse(record.key(), "");
      try {
        partition.process(
            requireNonNull(tasks.get(origin.topic())),
            key,
            wireFormat.open(record.value(), record.headers()),
            record.timestamp());
        if (partition.hasSourceEnded()) {
          pace.hurry();
        }
      } catch (MalformedRecordException e) {
        partition.reject(
            key,
            origin.topic(),
            origin.partition(),
            origin.offset(),
            Objects.requireNonNullElse(record.value(), new byte[0]),
            String.valueOf(e.getMessage()));
      } catch (SchemaRegistry.UnavailableException e) {
        // The record may be good. Blocking here would outlast the transaction, so the task starts
        // again from its last commit.
        LOG.warn("Records are delayed: {}", e.getMessage());
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(REGISTRY_RETRY_MILLIS));
        throw new TaskCorruptedException(Set.of(context.taskId()));
      }
    }

    void tick(long nowMillis) {
      if (nowMillis - lastSweepMillis >= SWEEP_INTERVAL_MILLIS) {
        sweep(nowMillis);
      }
      if (pace.isDue(nowMillis)) {
        context.commit();
      }
    }

    void sweep(long nowMillis) {
      if (nowMillis - lastSweepMillis > STALL_MILLIS) {
        listeningSinceMillis = nowMillis;
      } else {
        partition.sweep(Math.min(nowMillis, oldestPublishedMillis), listeningSinceMillis);
      }
      lastSweepMillis = nowMillis;
      oldestPublishedMillis = Long.MAX_VALUE;
    }

    @Override
    public void spans(String sourceId, byte[] body) {
      forward(
          Topics.Output.SPANS,
          sourceId,
          SpanBatchCodec.write(prefix(Topics.Output.SPANS), sourceId, body));
    }

    @Override
    public void publish(Topics.Output topic, String key, @Nullable SpecificRecord record) {
      if (topic == Topics.Output.ALERTS) {
        pace.hurry();
      }
      forward(topic, key, record == null ? null : records.write(prefix(topic), record));
    }

    private byte[] prefix(Topics.Output topic) {
      return requireNonNull(prefixes.get(topic));
    }

    /** With new headers: the input's could name its schema, which would win over the prefix. */
    private void forward(Topics.Output topic, String key, byte @Nullable [] value) {
      context.forward(
          new Record<>(key, value, context.currentSystemTimeMs(), new RecordHeaders()),
          topic.name());
    }
  }
}
