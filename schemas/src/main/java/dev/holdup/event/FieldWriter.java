package dev.holdup.event;

/** Takes an event's fields in schema order. */
public interface FieldWriter {
  /** Starts an event, given its position in the schema's union. */
  FieldWriter event(int branch, long timeNanos, ThreadRef thread);

  /** A quantity. It is held within 2^53 of zero. */
  FieldWriter number(long value);

  /** A length of time. It is held between 0 and 2^53. */
  FieldWriter duration(long nanos);

  /** An identifier. One beyond 2^53 is replaced by a hash that fits. */
  FieldWriter id(long value);

  FieldWriter symbol(Enum<?> value);

  FieldWriter string(String value);

  FieldWriter thread(ThreadRef value);

  FieldWriter stack(Stack value);
}
