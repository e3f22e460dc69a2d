package dev.holdup.it.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.Severity;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.Topics;
import dev.holdup.kafka.WireFormat;
import dev.holdup.wire.AvroRecords;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** An alerts topic of its own, written in transactions as the job writes it. */
final class AlertsTopic implements AutoCloseable {
  private static final int PARTITIONS = 4;

  final Cluster cluster;
  private final String name;
  private final KafkaProducer<String, byte[]> producer;

  AlertsTopic() throws ExecutionException, InterruptedException {
    Cluster shared = Pipeline.shared().cluster();
    cluster =
        new Cluster(
            shared.kafkaProperties(), shared.registry(), new Topics("test-" + UUID.randomUUID()));
    name = cluster.topics().output(Topics.Output.ALERTS);
    try (Admin admin = Admin.create(cluster.clientProperties(Map.of()))) {
      admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1))).all().get();
    }
    producer =
        new KafkaProducer<>(
            cluster.clientProperties(Map.of("transactional.id", name)),
            new StringSerializer(),
            new ByteArraySerializer());
    producer.initTransactions();
  }

  /** One pod's incident. Its id is the pod's name. */
  static Alert alert(String pod, String cause, Severity severity, AlertState state) {
    long micros = 1_700_000_000_000_000L;
    boolean firing = state == AlertState.FIRING;
    return new Alert(
        pod,
        1,
        pod,
        pod,
        Map.of("service", "orders"),
        true,
        "long_monitor_wait",
        cause,
        cause,
        severity,
        state,
        firing ? Resolution.NONE : Resolution.RECOVERED,
        "a thread waited for " + cause,
        micros,
        micros,
        firing ? 0 : micros,
        1L,
        1L,
        micros,
        List.of(),
        List.of(),
        "",
        List.of(),
        "",
        List.of());
  }

  static Alert firing(String pod, String cause) {
    return alert(pod, cause, Severity.WARNING, AlertState.FIRING);
  }

  static Alert resolved(String pod, String cause) {
    return alert(pod, cause, Severity.WARNING, AlertState.RESOLVED);
  }

  void commit(Alert... alerts) {
    send(Stream.of(alerts).map(this::record));
    producer.commitTransaction();
  }

  void abort(Alert alert) {
    send(Stream.of(record(alert)));
    producer.abortTransaction();
  }

  void commitBytes(String key, byte[] value) {
    send(Stream.of(new ProducerRecord<>(name, key, value)));
    producer.commitTransaction();
  }

  private ProducerRecord<String, byte[]> record(Alert alert) {
    return new ProducerRecord<>(
        name,
        alert.getSource(),
        new AvroRecords()
            .write(WireFormat.prefix(cluster.registry(), name, alert.getSchema()), alert));
  }

  private void send(Stream<ProducerRecord<String, byte[]>> records) {
    producer.beginTransaction();
    assertThat(records.map(producer::send).toList())
        .allSatisfy(sent -> assertThat(sent).succeedsWithin(Program.PATIENCE));
  }

  @Override
  public void close() {
    producer.close();
  }
}
