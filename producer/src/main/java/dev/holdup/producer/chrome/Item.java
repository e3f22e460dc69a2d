package dev.holdup.producer.chrome;

import dev.holdup.avro.SpanKind;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroOutput;
import dev.holdup.wire.Interner;
import dev.holdup.wire.Limits;

/**
 * What is kept of an event while the file is sorted. Its time is the sorter's.
 *
 * @param kind the kind that Holdup's export gave the span, or else {@code CALL}
 * @param track what the two halves of a pair share
 * @param value a span's duration in nanoseconds, or a reading
 * @param detail a collection's cause, or an exported span's stack
 */
record Item(
    ItemType type,
    long processId,
    long threadId,
    SpanKind kind,
    String name,
    long track,
    long value,
    String detail) {

  /** The duration of a span whose end is not in the file. */
  static final long UNCLOSED = Limits.MAX_NUMBER;

  private static final ItemType[] TYPES = ItemType.values();
  private static final SpanKind[] KINDS = SpanKind.values();

  Item as(ItemType newType, long newValue) {
    return new Item(newType, processId, threadId, kind, name, 0, newValue, detail);
  }

  byte[] encode(AvroOutput out) {
    out.clear();
    return out.number(type.ordinal())
        .number(processId)
        .number(threadId)
        .number(kind.ordinal())
        .string(name)
        .number(track)
        .number(value)
        .string(detail)
        .toBytes();
  }

  static Item decode(byte[] record, Interner strings) {
    AvroInput in = new AvroInput(record, 0);
    return new Item(
        in.symbol(TYPES),
        in.number(),
        in.number(),
        in.symbol(KINDS),
        strings.read(in),
        in.number(),
        in.number(),
        strings.read(in));
  }
}
