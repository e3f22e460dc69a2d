package dev.holdup.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.event.FinishedSpan;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Avro's own reader and writer, and what a batch means according to its schema alone. */
public final class AvroReference {
  private AvroReference() {}

  /** {@code blocked} splits arrays and maps into blocks with sizes, as some writers do. */
  public static byte[] write(GenericRecord record, boolean blocked) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Encoder encoder =
        blocked
            ? new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(out, null)
            : EncoderFactory.get().binaryEncoder(out, null);
    new GenericDatumWriter<>(record.getSchema()).write(record, encoder);
    encoder.flush();
    return out.toByteArray();
  }

  static GenericRecord read(Schema schema, byte[] bytes) throws IOException {
    BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, null);
    GenericRecord record = new GenericDatumReader<GenericRecord>(schema).read(null, decoder);
    assertThat(decoder.isEnd()).as("Avro read every byte").isTrue();
    return record;
  }

  /** The table that a field refers to, or null. A span's fields say so by name only. */
  static String tableOf(Schema record, Schema.Field field) {
    return record.getName().equals("Span")
        ? Map.of("thread", "thread", "name", "string", "stack", "stack").get(field.name())
        : field.getProp("ref");
  }

  /** Each item's type and values, with absolute times and references resolved. */
  static List<List<Object>> items(GenericRecord batch, String field) {
    long timeNanos = (long) batch.get("baseMicros") * 1000;
    List<List<Object>> items = new ArrayList<>();
    for (Object element : (List<?>) batch.get(field)) {
      GenericRecord item = (GenericRecord) element;
      timeNanos += (long) item.get("deltaNanos");
      List<Object> values = new ArrayList<>(List.of(item.getSchema().getName(), timeNanos));
      item.getSchema().getFields().stream()
          .skip(1)
          .forEach(
              f -> values.add(resolve(batch, tableOf(item.getSchema(), f), item.get(f.pos()))));
      items.add(values);
    }
    return items;
  }

  /** The same for an event or span as Holdup has it. */
  static List<Object> item(Object record) {
    List<Object> values = new ArrayList<>();
    values.add(record instanceof FinishedSpan ? "Span" : record.getClass().getSimpleName());
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      try {
        Object value = component.getAccessor().invoke(record);
        values.add(
            value instanceof Stack stack
                ? stack.frames()
                : value instanceof Enum<?> symbol ? symbol.name() : value);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("a record has its accessors", e);
      }
    }
    return values;
  }

  private static Object resolve(GenericRecord batch, String table, Object value) {
    if (table == null) {
      return value instanceof Number ? value : value.toString();
    }
    int index = (int) value;
    Object entry = index < 0 ? null : ((List<?>) batch.get(table + "s")).get(index);
    return switch (table) {
      case "string" -> entry == null ? "" : entry.toString();
      case "stack" ->
          entry == null
              ? List.of()
              : ((List<?>) entry).stream().map(frame -> resolve(batch, "string", frame)).toList();
      default ->
          entry instanceof GenericRecord thread
              ? new ThreadRef(
                  (long) thread.get("processId"),
                  (long) thread.get("threadId"),
                  (String) resolve(batch, "string", thread.get("name")))
              : ThreadRef.NONE;
    };
  }
}
