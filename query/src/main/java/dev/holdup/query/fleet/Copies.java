package dev.holdup.query.fleet;

import dev.holdup.topology.job.HoldupJob;
import dev.holdup.topology.store.StoreReader;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsMetadata;

/** This instance's copies of the store, and where the others are. */
public interface Copies {
  int partitions();

  /** Whether all of this instance's partitions are restored. */
  boolean isRunning();

  /** As {@link HoldupJob#reader}. */
  StoreReader reader(int partition, boolean stale);

  /** The instances that have a copy of a partition, as host and port; the active one first. */
  List<String> holders(int partition);

  static Copies of(HoldupJob job) {
    return new Copies() {
      @Override
      public int partitions() {
        return job.partitions();
      }

      @Override
      public boolean isRunning() {
        return job.streams().state() == KafkaStreams.State.RUNNING;
      }

      @Override
      public StoreReader reader(int partition, boolean stale) {
        return job.reader(partition, stale);
      }

      @Override
      public List<String> holders(int partition) {
        Collection<StreamsMetadata> instances;
        try {
          instances = job.streams().metadataForAllStreamsClients();
        } catch (IllegalStateException stopping) {
          return List.of();
        }
        Predicate<TopicPartition> wanted = input -> input.partition() == partition;
        return Stream.concat(
                instances.stream()
                    .filter(instance -> instance.topicPartitions().stream().anyMatch(wanted)),
                instances.stream()
                    .filter(
                        instance -> instance.standbyTopicPartitions().stream().anyMatch(wanted)))
            .map(instance -> instance.host() + ":" + instance.port())
            .toList();
      }
    };
  }
}
