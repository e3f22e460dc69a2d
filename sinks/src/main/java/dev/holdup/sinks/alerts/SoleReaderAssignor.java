package dev.holdup.sinks.alerts;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives every partition to one member of the group, and keeps the others in reserve. Incidents with
 * one cause come from many sources, so only a reader of all partitions can make them one message.
 */
public final class SoleReaderAssignor implements ConsumerPartitionAssignor {
  /** Kafka creates it by name. */
  public SoleReaderAssignor() {}

  @Override
  public GroupAssignment assign(Cluster metadata, GroupSubscription group) {
    Map<String, ConsumerPartitionAssignor.Subscription> members = group.groupSubscription();
    String reader = Collections.min(members.keySet());
    List<TopicPartition> all =
        requireNonNull(members.get(reader)).topics().stream()
            .flatMap(topic -> metadata.partitionsForTopic(topic).stream())
            .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
            .toList();
    Map<String, Assignment> assignments = new HashMap<>();
    members
        .keySet()
        .forEach(
            member ->
                assignments.put(member, new Assignment(member.equals(reader) ? all : List.of())));
    return new GroupAssignment(assignments);
  }

  @Override
  public String name() {
    return "sole-reader";
  }
}
