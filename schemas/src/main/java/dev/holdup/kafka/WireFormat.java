package dev.holdup.kafka;

import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroRecords;
import dev.holdup.wire.MalformedRecordException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Confluent's framing of Avro values. It writes the id prefix, and reads that or the GUID header.
 *
 * <pre>
 * value:  0x00 | schema id, 4 bytes big-endian | Avro binary
 * header: 0x01 | schema GUID, 16 bytes           (the value is then bare Avro binary)
 * </pre>
 *
 * One instance reads values of one schema. Not thread-safe.
 */
public final class WireFormat {
  private static final String SCHEMA_HEADER = "__value_schema_id";
  private static final int ID_BYTES = 5;
  private static final int GUID_BYTES = 17;
  private static final int MAX_WRITER_SCHEMAS = 1000;

  private final SchemaRegistry registry;
  private final Schema readerSchema;
  private final Map<Object, UnaryOperator<AvroInput>> translators = new HashMap<>();

  public WireFormat(SchemaRegistry registry, Schema readerSchema) {
    this.registry = registry;
    this.readerSchema = readerSchema;
  }

  /**
   * Registers the schema for the topic's values, and returns the bytes that go before each value.
   */
  public static byte[] prefix(SchemaRegistry registry, String topic, Schema schema) {
    return ByteBuffer.allocate(ID_BYTES)
        .put((byte) 0)
        .putInt(registry.register(topic + "-value", schema))
        .array();
  }

  /**
   * The value's Avro binary in the reader's schema, whichever compatible schema wrote it.
   *
   * @throws MalformedRecordException if it can never be read
   * @throws SchemaRegistry.UnavailableException if the registry must be asked again
   */
  public AvroInput open(byte @Nullable [] value, Headers headers) {
    if (value == null) {
      throw new MalformedRecordException("the value is null");
    }
    Header header = headers.lastHeader(SCHEMA_HEADER);
    boolean prefixed = header == null || header.value() == null;
    Object schemaId = schemaId(header == null || prefixed ? value : header.value());
    UnaryOperator<AvroInput> translator = translators.get(schemaId);
    if (translator == null) {
      translator = translatorFor(schemaId);
      if (translators.size() == MAX_WRITER_SCHEMAS) {
        translators.clear();
      }
      translators.put(schemaId, translator);
    }
    int start = schemaId instanceof UUID ? GUID_BYTES : ID_BYTES;
    return translator.apply(new AvroInput(value, prefixed ? start : 0));
  }

  private static Object schemaId(byte[] bytes) {
    if (bytes.length >= ID_BYTES && bytes[0] == 0) {
      return ByteBuffer.wrap(bytes).getInt(1);
    }
    if (bytes.length >= GUID_BYTES && bytes[0] == 1) {
      return new UUID(ByteBuffer.wrap(bytes).getLong(1), ByteBuffer.wrap(bytes).getLong(9));
    }
    throw new MalformedRecordException(
        "not in Confluent's wire format: it must start with a zero byte and a schema id");
  }

  private UnaryOperator<AvroInput> translatorFor(Object schemaId) {
    Optional<Schema> found =
        schemaId instanceof UUID guid ? registry.byGuid(guid) : registry.byId((Integer) schemaId);
    String hint = schemaId.equals(0) ? "; is the writer using Apicurio's 8-byte ids?" : "";
    Schema writerSchema =
        found.orElseThrow(
            () -> new MalformedRecordException("the registry has no schema " + schemaId + hint));
    boolean sameEncoding =
        SchemaNormalization.toParsingForm(writerSchema)
            .equals(SchemaNormalization.toParsingForm(readerSchema));
    return sameEncoding
        ? UnaryOperator.identity()
        : AvroRecords.translator(writerSchema, readerSchema);
  }
}
