package dev.holdup.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdup.avro.Alert;
import dev.holdup.avro.DeadLetter;
import dev.holdup.avro.SourceStatus;
import dev.holdup.avro.SpanBatch;
import dev.holdup.avro.TraceBatch;
import dev.holdup.avro.WindowContention;
import dev.holdup.avro.WindowGc;
import dev.holdup.avro.WindowStats;
import dev.holdup.kafka.FakeRegistry.Answer;
import dev.holdup.wire.AvroRecords;
import dev.holdup.wire.RandomRecords;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Confluent's classes are loaded by name, so that this compiles without the profile that has them.
 */
class ConfluentSerdeTest {
  private static final String TOPIC = "topic";

  @ParameterizedTest
  @ValueSource(
      classes = {
        TraceBatch.class,
        SpanBatch.class,
        WindowStats.class,
        WindowContention.class,
        WindowGc.class,
        Alert.class,
        SourceStatus.class,
        DeadLetter.class
      })
  void aRecordSurvivesTheWayFromConfluentsSerializerToOursAndBack(
      Class<? extends SpecificRecord> type) throws Exception {
    assumeTrue(
        Boolean.getBoolean("holdup.confluent"),
        "needs Confluent's serializer: run with -Pconfluent");
    Schema schema =
        new Schema.Parser().parse(RegistryClient.portable(SpecificData.get().getSchema(type)));
    GenericRecord original = new RandomRecords(1).record(schema);
    try (FakeRegistry registry = new FakeRegistry();
        Serializer<Object> theirWriter = load("KafkaAvroSerializer");
        Deserializer<Object> theirReader = load("KafkaAvroDeserializer");
        AvroDeserializer<? extends SpecificRecord> ourReader =
            new AvroDeserializer<>(registry.client(), type)) {
      registry.answers.put(
          "/subjects/" + TOPIC + "-value/versions", Answer.json(200, Map.of("id", 7)));
      registry.serve("/schemas/ids/7", schema);
      Map<String, String> settings = Map.of("schema.registry.url", registry.url().toString());
      theirWriter.configure(settings, false);
      theirReader.configure(settings, false);

      Headers headers = new RecordHeaders();
      SpecificRecord read =
          ourReader.deserialize(TOPIC, headers, theirWriter.serialize(TOPIC, headers, original));
      byte[] written =
          new AvroRecords()
              .write(WireFormat.prefix(registry.client(), TOPIC, read.getSchema()), read);
      Object readBack = theirReader.deserialize(TOPIC, new RecordHeaders(), written);

      ObjectMapper json = new ObjectMapper();
      assertThat(json.readTree(read.toString())).isEqualTo(json.readTree(original.toString()));
      assertThat(json.readTree(readBack.toString())).isEqualTo(json.readTree(original.toString()));
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T load(String name) throws ClassNotFoundException {
    return (T) Utils.newInstance("io.confluent.kafka.serializers." + name, Object.class);
  }
}
