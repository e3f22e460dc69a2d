package dev.holdup.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/** Valid records made from a schema, so that a new field or event type is covered unasked. */
public final class RandomRecords {
  private static final int TABLE_ENTRIES = 6;
  private static final List<String> LETTERS =
      List.of("a", "Z", ".", "$", " ", "\0", "é", "漢", "😀");

  private final Random random;

  public RandomRecords(long seed) {
    random = new Random(seed);
  }

  public GenericRecord record(Schema schema) {
    GenericRecord record = new GenericData.Record(schema);
    schema.getFields().forEach(field -> record.put(field.pos(), field(schema, field)));
    return record;
  }

  private Object field(Schema record, Schema.Field field) {
    if (AvroReference.tableOf(record, field) != null) {
      return random.nextInt(-1, TABLE_ENTRIES);
    }
    return switch (field.name()) {
      case "strings" -> list(TABLE_ENTRIES, this::text);
      case "stacks" ->
          list(TABLE_ENTRIES, () -> list(random.nextInt(40), () -> random.nextInt(TABLE_ENTRIES)));
      case "threads" -> list(TABLE_ENTRIES, () -> value(field.schema().getElementType()));

      case "durationNanos", "childNanos", "firstPosition" -> Math.abs(number(53));
      case "baseMicros" -> number(51);
      default -> value(field.schema());
    };
  }

  private List<Object> oneOfEach(Schema union) {
    List<Object> events = new ArrayList<>(union.getTypes().stream().map(this::record).toList());
    Collections.shuffle(events, random);
    return events;
  }

  private Object value(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> record(schema);
      case ARRAY ->
          schema.getElementType().isUnion()
              ? oneOfEach(schema.getElementType())
              : list(random.nextInt(20), () -> value(schema.getElementType()));
      case MAP ->
          Stream.generate(this::text)
              .limit(random.nextInt(12))
              .collect(
                  Collectors.toMap(key -> key, key -> value(schema.getValueType()), (a, b) -> a));
      case ENUM ->
          new GenericData.EnumSymbol(
              schema, schema.getEnumSymbols().get(random.nextInt(schema.getEnumSymbols().size())));
      case STRING -> text();
      case BYTES -> ByteBuffer.wrap(text().getBytes(UTF_8));
      case LONG -> number(53);
      case INT -> (int) number(31);
      case BOOLEAN -> random.nextBoolean();
      default -> throw new AssertionError("teach this test about " + schema);
    };
  }

  /** As likely to be short as long, so that every length of varint occurs. */
  private long number(int maxBits) {
    return random.nextLong() >> (63 - random.nextInt(maxBits + 1));
  }

  private String text() {
    return Stream.generate(() -> LETTERS.get(random.nextInt(LETTERS.size())))
        .limit(random.nextInt(1 << random.nextInt(7)))
        .collect(Collectors.joining());
  }

  private static List<Object> list(int size, Supplier<Object> item) {
    return Stream.generate(item).limit(size).toList();
  }
}
