package dev.holdup.kafka;

import dev.holdup.wire.AvroRecords;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Reads an output topic's values into their generated class, for any Kafka consumer. */
public final class AvroDeserializer<T extends SpecificRecord> implements Deserializer<T> {
  private final AvroRecords records = new AvroRecords();
  private final Class<T> type;
  private final WireFormat wireFormat;

  public AvroDeserializer(SchemaRegistry registry, Class<T> type) {
    this.type = type;
    this.wireFormat = new WireFormat(registry, SpecificData.get().getSchema(type));
  }

  @Override
  public @Nullable T deserialize(String topic, byte @Nullable [] value) {
    return deserialize(topic, new RecordHeaders(), value);
  }

  @Override
  public @Nullable T deserialize(String topic, Headers headers, byte @Nullable [] value) {
    return value == null ? null : records.read(type, wireFormat.open(value, headers));
  }
}
