package dev.holdup.sinks.alerts;

import dev.holdup.avro.Alert;
import dev.holdup.kafka.AvroDeserializer;
import dev.holdup.kafka.SchemaRegistry;
import dev.holdup.wire.MalformedRecordException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/** The alerts topic as one receiver reads it: polling, pausing and decoding. */
final class AlertFeed {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int MAX_ROUND_RECORDS = 2000;

  private final Consumer<String, byte[]> consumer;
  private final AvroDeserializer<Alert> deserializer;
  private final Runnable checkpoint;

  /** {@code checkpoint} runs after each poll, and throws if the work in hand should be given up. */
  AlertFeed(Consumer<String, byte[]> consumer, SchemaRegistry registry, Runnable checkpoint) {
    this.consumer = consumer;
    this.deserializer = new AvroDeserializer<>(registry, Alert.class);
    this.checkpoint = checkpoint;
  }

  /**
   * The next records, with those that follow within {@code groupWait}; none if the topic is quiet.
   */
  List<ConsumerRecord<String, byte[]>> gather(Duration groupWait) {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>(poll());
    long deadlineNanos = System.nanoTime() + groupWait.toNanos();
    while (!records.isEmpty()
        && records.size() < MAX_ROUND_RECORDS
        && deadlineNanos - System.nanoTime() > 0) {
      records.addAll(poll());
    }
    return records;
  }

  List<ConsumerRecord<String, byte[]>> poll() {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    consumer.poll(POLL).forEach(records::add);
    checkpoint.run();
    return records;
  }

  /** Lets time pass without reading, and without losing the place in the consumer group. */
  void idle(Duration duration) {
    Set<TopicPartition> reading = new HashSet<>(consumer.assignment());
    reading.removeAll(consumer.paused());
    consumer.pause(reading);
    long deadlineNanos = System.nanoTime() + duration.toNanos();
    do {
      consumer.poll(duration.compareTo(POLL) < 0 ? duration : POLL);
      checkpoint.run();
    } while (deadlineNanos - System.nanoTime() > 0);
    consumer.resume(reading);
  }

  /** For each partition, the offset of its first record from {@code time} on, or else its end. */
  Map<TopicPartition, Long> offsetsAt(Instant time, Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions));
    Map<TopicPartition, OffsetAndTimestamp> found =
        consumer.offsetsForTimes(
            partitions.stream()
                .collect(
                    Collectors.toMap(
                        partition -> partition, unused -> Math.max(0, time.toEpochMilli()))));
    found.forEach(
        (partition, first) -> {
          if (first != null) {
            offsets.put(partition, first.offset());
          }
        });
    return offsets;
  }

  /**
   * @throws DeliveryException a temporary one while the registry is down, and a permanent one if
   *     the record can never be read
   */
  AlertRecord decode(ConsumerRecord<String, byte[]> record) {
    TopicPartition partition = new TopicPartition(record.topic(), record.partition());
    String place = "offset " + record.offset() + " of " + partition;
    try {
      Alert alert = deserializer.deserialize(record.topic(), record.headers(), record.value());
      if (alert == null) {
        throw DeliveryException.refused(place + " has no value");
      }
      return new AlertRecord(partition, record.offset(), alert);
    } catch (SchemaRegistry.UnavailableException e) {
      throw DeliveryException.temporary(String.valueOf(e.getMessage()), null);
    } catch (MalformedRecordException e) {
      throw DeliveryException.refused(place + " is no alert: " + e.getMessage());
    }
  }

  /** The records that are alerts. The courier waits for the registry, and counts the others. */
  List<AlertRecord> decode(List<ConsumerRecord<String, byte[]>> records, Courier courier) {
    List<AlertRecord> alerts = new ArrayList<>();
    for (ConsumerRecord<String, byte[]> record : records) {
      try {
        courier.persist(() -> alerts.add(decode(record)));
      } catch (DeliveryException e) {
        courier.refuse(1, e.getMessage());
      }
    }
    return alerts;
  }
}
