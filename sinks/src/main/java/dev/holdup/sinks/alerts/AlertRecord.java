package dev.holdup.sinks.alerts;

import dev.holdup.avro.Alert;
import org.apache.kafka.common.TopicPartition;

/** An alert, and where it is on the topic. */
record AlertRecord(TopicPartition partition, long offset, Alert alert) {}
