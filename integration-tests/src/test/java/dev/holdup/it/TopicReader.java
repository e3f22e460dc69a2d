package dev.holdup.it;

import dev.holdup.kafka.AvroDeserializer;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.Topics.Output;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads what is committed on the output topics, from the start to the present end. */
public record TopicReader(Cluster cluster) {
  /** The records with this key, or all for null. */
  public <T extends SpecificRecord> List<ConsumerRecord<String, T>> records(
      Output output, Class<T> type, String key) {
    List<ConsumerRecord<String, T>> records = new ArrayList<>();
    forEach(
        output,
        type,
        record -> {
          if (key == null || key.equals(record.key())) {
            records.add(record);
          }
        });
    return records;
  }

  public <T extends SpecificRecord> List<T> values(Output output, Class<T> type) {
    return records(output, type, null).stream()
        .map(ConsumerRecord::value)
        .filter(Objects::nonNull)
        .toList();
  }

  public <T extends SpecificRecord> void forEach(
      Output output, Class<T> type, Consumer<ConsumerRecord<String, T>> action) {
    String topic = cluster.topics().output(output);
    try (KafkaConsumer<String, T> consumer =
        new KafkaConsumer<>(
            cluster.clientProperties(
                Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 20)),
            new StringDeserializer(),
            new AvroDeserializer<>(cluster.registry(), type))) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream()
          .anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        consumer.poll(Duration.ofMillis(50)).forEach(action);
      }
    }
  }
}
