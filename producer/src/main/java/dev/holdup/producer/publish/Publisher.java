package dev.holdup.producer.publish;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.Mark;
import dev.holdup.avro.SourceHeader;
import dev.holdup.avro.TraceBatch;
import dev.holdup.event.Task;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.WireFormat;
import dev.holdup.wire.BatchHead;
import dev.holdup.wire.TableWriter;
import dev.holdup.wire.TraceBatchCodec;
import java.io.Closeable;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Sends batches to the input topics. Thread-safe; each sink belongs to one thread. */
public final class Publisher implements BatchTransport, Closeable {
  private final Cluster cluster;
  private final JobProgress job;
  private final KafkaProducer<String, byte[]> producer;
  private final Map<Task, String> topics = new EnumMap<>(Task.class);
  private final Map<Task, byte[]> prefixes = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> endOffsets = new ConcurrentHashMap<>();
  private final Set<String> replaced = ConcurrentHashMap.newKeySet();
  private final AtomicLong failedBatches = new AtomicLong();
  private volatile @Nullable Exception firstFailure;

  /**
   * @throws PublishException if the broker does not answer, or has no Holdup topics
   */
  public Publisher(Cluster cluster) {
    this(cluster, 128 * 1024, Duration.ofMillis(5));
  }

  /** For whole files, where fewer and larger requests count for more than the delay of a batch. */
  public static Publisher inBulk(Cluster cluster) {
    return new Publisher(cluster, 512 * 1024, Duration.ofMillis(100));
  }

  private Publisher(Cluster cluster, int requestBytes, Duration linger) {
    this.cluster = cluster;
    this.job = new JobProgress(cluster);
    Stream.of(Task.values()).forEach(task -> topics.put(task, cluster.topics().input(task)));
    this.producer =
        new KafkaProducer<>(
            cluster.clientProperties(
                Map.of(
                    ProducerConfig.COMPRESSION_TYPE_CONFIG,
                    "lz4",
                    ProducerConfig.BATCH_SIZE_CONFIG,
                    requestBytes,
                    ProducerConfig.LINGER_MS_CONFIG,
                    (int) linger.toMillis(),
                    ProducerConfig.SEND_BUFFER_CONFIG,
                    -1,
                    ProducerConfig.BUFFER_MEMORY_CONFIG,
                    16L << 20,
                    ProducerConfig.RETRY_BACKOFF_MS_CONFIG,
                    20)),
            new StringSerializer(),
            new ByteArraySerializer());
  }

  public BatchingSink open(SourceOptions options) {
    return new BatchingSink(this, options, Clock.systemUTC());
  }

  @Override
  public void starting(String sourceId, SourceOptions options) {
    // Once only, or the second of two dumps of one JVM would wipe the first.
    if (options.replace() && replaced.add(sourceId)) {
      forget(sourceId);
    }
  }

  /**
   * Blocks while the buffer is full. A batch that Kafka does not take leaves a hole that the job
   * reports as lost data.
   */
  @Override
  public void send(Task task, String sourceId, BatchHead head, byte[] body) {
    String topic = requireNonNull(topics.get(task));
    byte[] prefix =
        prefixes.computeIfAbsent(
            task,
            unused -> WireFormat.prefix(cluster.registry(), topic, TraceBatch.getClassSchema()));
    send(new ProducerRecord<>(topic, sourceId, TraceBatchCodec.write(prefix, head, body)));
  }

  /**
   * Removes a source from the stores. Each topic carries its own mark, in order with that topic's
   * events.
   */
  public void forget(String sourceId) {
    BatchHead reset =
        new BatchHead(
            new SourceHeader("", "", Map.of(), false, true, 0L, 0L), "", 0, Mark.RESET, List.of());
    Stream.of(Task.values()).forEach(task -> send(task, sourceId, reset, TableWriter.empty(0)));
  }

  /** Batches that Kafka did not take. */
  public long failedBatches() {
    return failedBatches.get();
  }

  /**
   * @throws PublishException if Kafka has not taken a batch that was sent so far
   */
  public void throwIfFailed() {
    Exception failure = firstFailure;
    if (failure != null) {
      throw new PublishException(
          "Kafka at "
              + cluster.bootstrapServers()
              + " did not take "
              + failedBatches
              + " batches: "
              + failure.getMessage(),
          failure);
    }
  }

  /** Returns once Kafka has everything that was sent. */
  public void flush() {
    producer.flush();
    throwIfFailed();
  }

  /**
   * Returns once a query will see everything that was sent; gives up if the job makes no progress
   * for {@code patience}.
   */
  public void awaitProcessed(Duration patience) {
    flush();
    // Stores show a commit just after Kafka does, so wait for two. Empty records ask for one.
    for (int commits = 0; commits < 2; commits++) {
      for (TopicPartition partition : endOffsets.keySet()) {
        send(new ProducerRecord<>(partition.topic(), partition.partition(), null, null));
      }
      flush();
      job.awaitCommitted(Map.copyOf(endOffsets), patience);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  private void send(ProducerRecord<String, byte[]> record) {
    producer.send(record, this::acknowledged);
  }

  private void acknowledged(RecordMetadata metadata, @Nullable Exception failure) {
    if (failure == null) {
      endOffsets.merge(
          new TopicPartition(metadata.topic(), metadata.partition()),
          metadata.offset() + 1,
          Math::max);
    } else if (failedBatches.getAndIncrement() == 0) {
      firstFailure = failure;
    }
  }

  /** Waits up to five seconds for batches that are still on their way. */
  @Override
  public void close() {
    producer.close(Duration.ofSeconds(5));
    job.close();
  }
}
