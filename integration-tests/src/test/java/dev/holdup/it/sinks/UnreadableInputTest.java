package dev.holdup.it.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.avro.DeadLetter;
import dev.holdup.avro.SpanBatch;
import dev.holdup.avro.SpanKind;
import dev.holdup.avro.TraceBatch;
import dev.holdup.cli.Lifetime;
import dev.holdup.cli.local.EmbeddedRegistry;
import dev.holdup.cli.local.Ports;
import dev.holdup.cli.local.RegistryServer;
import dev.holdup.event.Stack;
import dev.holdup.event.Task;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.it.TopicReader;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.RegistryClient;
import dev.holdup.kafka.Topics;
import dev.holdup.kafka.WireFormat;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.PublishException;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.publish.SourceOptions;
import dev.holdup.topology.job.HoldupJob;
import dev.holdup.topology.job.JobSettings;
import dev.holdup.wire.AvroOutput;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job tells a record that can never be read from one that cannot be read just now. */
class UnreadableInputTest {
  private static final Interval CALL =
      new Interval(1000, new ThreadRef(1, 1, "main"), 500, SpanKind.CALL, "work", Stack.EMPTY);

  @Test
  void aRegistryOutageDelaysRecordsAndNeverDeadLettersThem(@TempDir Path folder)
      throws IOException {
    EmbeddedRegistry registry = new EmbeddedRegistry(null);
    Cluster direct =
        new Cluster(Pipeline.shared().cluster().kafkaProperties(), registry, new Topics("outage"));
    TopicReader topics = new TopicReader(direct);
    try (Lifetime lifetime = new Lifetime()) {
      URI url;
      try (RegistryServer untilTheJobRuns = new RegistryServer(registry, Ports.free())) {
        url = untilTheJobRuns.url();
        Cluster overHttp =
            new Cluster(
                direct.kafkaProperties(), new RegistryClient(url, Map.of()), direct.topics());
        assertThat(lifetime.own(HoldupJob.start(overHttp, JobSettings.local(folder))).running())
            .succeedsWithin(Program.PATIENCE);
      }
      Publisher publisher = lifetime.own(new Publisher(direct));
      BatchingSink sink = publisher.open(SourceOptions.file("delayed", "test"));
      sink.event(CALL);
      sink.finish();
      assertThatThrownBy(() -> publisher.awaitProcessed(Duration.ofSeconds(3)))
          .isInstanceOf(PublishException.class);
      assertThat(topics.values(Topics.Output.SPANS, SpanBatch.class)).isEmpty();

      lifetime.own(new RegistryServer(registry, url.getPort()));
      publisher.awaitProcessed(Program.PATIENCE);
    }

    assertThat(topics.values(Topics.Output.SPANS, SpanBatch.class))
        .flatMap(SpanBatch::getSpans)
        .hasSize(1);
    assertThat(topics.values(Topics.Output.DEAD_LETTERS, DeadLetter.class)).isEmpty();
  }

  @Test
  void undecodableRecordsBecomeDeadLettersAndTheJobCarriesOn() throws Exception {
    try (Pipeline pipeline = Pipeline.isolated("");
        KafkaProducer<String, byte[]> producer =
            new KafkaProducer<>(
                pipeline.cluster().clientProperties(Map.of()),
                new StringSerializer(),
                new ByteArraySerializer())) {
      String topic = pipeline.cluster().topics().input(Task.EXECUTION);
      byte[] prefix =
          WireFormat.prefix(pipeline.cluster().registry(), topic, TraceBatch.getClassSchema());
      List<byte[]> values =
          List.of(
              "{}".getBytes(UTF_8),
              new byte[] {0, 0, 0, 9, 9, 1},
              new AvroOutput().raw(prefix).number(1 << 30).toBytes());
      for (byte[] value : values) {
        producer.send(new ProducerRecord<>(topic, "s", value)).get();
      }

      JsonNode report = pipeline.publish("s", sink -> sink.event(CALL));

      assertThat(report.at("/kinds/CALL/totalNanos").asLong()).isEqualTo(500);
      List<DeadLetter> letters =
          pipeline.topics().values(Topics.Output.DEAD_LETTERS, DeadLetter.class);
      assertThat(letters)
          .map(DeadLetter::getValue)
          .isEqualTo(values.stream().map(ByteBuffer::wrap).toList());
      assertThat(letters)
          .map(DeadLetter::getReason)
          .satisfiesExactly(
              reason -> assertThat(reason).contains("wire format"),
              reason -> assertThat(reason).contains("has no schema"),
              reason -> assertThat(reason).contains("runs past the end"));
    }
  }
}
