package dev.holdup.benchmarks.throughput;

import dev.holdup.kafka.Cluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Times a job from outside: as an interceptor it sees the first record arrive, and the broker says
 * when the last is committed.
 */
public final class Stopwatch implements ConsumerInterceptor<byte[], byte[]> {
  private static final AtomicLong FIRST_RECORD_NANOS = new AtomicLong();
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  /** Kafka makes one for each consumer. */
  public Stopwatch() {}

  /** Resets the watch, and returns the consumer property that starts it. */
  public static Map<String, String> arm() {
    FIRST_RECORD_NANOS.set(0);
    return Map.of(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, Stopwatch.class.getName());
  }

  public static double secondsUntilCommitted(Cluster cluster, String group, List<String> topics)
      throws Exception {
    try (Admin admin = Admin.create(cluster.clientProperties(Map.of()))) {
      Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
      topics.forEach(
          topic ->
              IntStream.range(0, Input.PARTITIONS)
                  .forEach(
                      partition ->
                          latest.put(new TopicPartition(topic, partition), OffsetSpec.latest())));
      Map<TopicPartition, Long> ends = new HashMap<>();
      admin
          .listOffsets(latest)
          .all()
          .get()
          .forEach((partition, end) -> ends.put(partition, end.offset()));
      for (long startNanos = System.nanoTime();
          System.nanoTime() - startNanos < PATIENCE.toNanos();
          Thread.sleep(50)) {
        Map<TopicPartition, OffsetAndMetadata> committed =
            admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
        if (ends.entrySet().stream()
            .allMatch(
                end ->
                    committed.getOrDefault(end.getKey(), new OffsetAndMetadata(0)).offset()
                        >= end.getValue())) {
          return (double) (System.nanoTime() - FIRST_RECORD_NANOS.get()) / 1e9;
        }
      }
      throw new TimeoutException(group + " did not finish");
    }
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    FIRST_RECORD_NANOS.compareAndSet(0, System.nanoTime());
    return records;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void close() {}

  @Override
  public void configure(Map<String, ?> settings) {}
}
