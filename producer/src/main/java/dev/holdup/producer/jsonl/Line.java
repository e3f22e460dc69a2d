package dev.holdup.producer.jsonl;

import dev.holdup.event.Hashes;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.Interner;

/**
 * The known fields of one line, unpacked from a record. One object serves for every line.
 *
 * <pre>
 * record = (field, value)* END_OF_FIELDS eventType lineNumber
 * frames = an array of (NAME, string), (METHOD_ID, id) or (SYMBOL_ID, id)
 * </pre>
 */
final class Line {
  static final int END_OF_FIELDS = -1;

  private static final Field[] FIELDS = Field.values();
  private static final EventType[] TYPES = EventType.values();

  private final Interner strings = new Interner(1 << 14);
  private final long[] numbers = new long[FIELDS.length];
  private final String[] texts = new String[FIELDS.length];
  private byte[] frames = {};
  private long present;
  private EventType type = EventType.MARKER;
  private long lineNumber;

  void unpack(byte[] record) {
    AvroInput in = new AvroInput(record, 0);
    present = 0;
    for (int index = in.integer(); index != END_OF_FIELDS; index = in.integer()) {
      Field field = FIELDS[index];
      present |= field.bit();
      switch (field.type) {
        case NUMBER, ID -> numbers[index] = in.number();
        case TEXT, FLAGS -> texts[index] = strings.read(in);
        case FRAMES -> frames = in.bytes();
      }
    }
    type = in.symbol(TYPES);
    lineNumber = in.number();
  }

  EventType type() {
    return type;
  }

  long lineNumber() {
    return lineNumber;
  }

  boolean has(Field field) {
    return (present & field.bit()) != 0;
  }

  /** The set of the fields that its event requires and that it lacks. */
  long missingFields() {
    return type.required & ~present;
  }

  /** 0 if absent. */
  long number(Field field) {
    return has(field) ? numbers[field.ordinal()] : 0;
  }

  /** "" if absent. */
  String text(Field field) {
    return textOr(field, "");
  }

  String textOr(Field field, String absent) {
    return has(field) && !texts[field.ordinal()].isEmpty() ? texts[field.ordinal()] : absent;
  }

  byte[] frames() {
    return frames;
  }

  /** An id made unique across processes, and across the kinds of thing that ids name. */
  long scoped(Field field, long scope) {
    return Hashes.combine(Hashes.combine(number(Field.PID), scope), number(field));
  }
}
