package dev.holdup.producer.etw;

import dev.holdup.producer.read.TraceException;

/** The first record of a binary log: its clock, and what the session lost. */
record EtlHeader(
    long bufferBytes,
    boolean circular,
    long buffersWritten,
    long lostEvents,
    long lostBuffers,
    long startFiletime,
    long endFiletime,
    long startTicks,
    long ticksPerSecond) {
  private static final int PAYLOAD = 0x20;
  private static final int RECORD_BYTES = PAYLOAD + 0x118;
  private static final long FILETIME_UNITS_PER_SECOND = 10_000_000;
  private static final long MAX_TICKS_PER_SECOND = Long.MAX_VALUE / FILETIME_UNITS_PER_SECOND;
  private static final long MAX_SECONDS = 1L << 32;

  /** Reads the record at the start of the first buffer's content. */
  static EtlHeader parse(byte[] records, int length) throws TraceException {
    // Two pointers precede the clock's fields, so these come 8 bytes sooner on 32-bit Windows.
    int shift = length > 2 && records[2] == 0x01 ? 8 : 0;
    if (length < RECORD_BYTES - shift) {
      throw new TraceException("the log's header is cut short");
    }
    int clock = PAYLOAD - shift;
    long ticksPerSecond =
        switch (Bytes.i32(records, clock + 0x110)) {
          case 2 -> FILETIME_UNITS_PER_SECOND;
          case 3 -> Bytes.u32(records, PAYLOAD + 0x34) * 1_000_000;
          default -> Bytes.i64(records, clock + 0x100);
        };
    long startFiletime = Bytes.i64(records, clock + 0x108);
    if (ticksPerSecond <= 0
        || ticksPerSecond > MAX_TICKS_PER_SECOND
        || Numbers.epochNanos(startFiletime) == Numbers.NONE) {
      throw new TraceException("the log's header has no usable start time and clock frequency");
    }
    return new EtlHeader(
        Bytes.u32(records, PAYLOAD),
        (Bytes.i32(records, PAYLOAD + 0x20) & 0x2) != 0,
        Bytes.u32(records, PAYLOAD + 0x24),
        Bytes.u32(records, PAYLOAD + 0x30),
        Bytes.u32(records, clock + 0x114),
        startFiletime,
        Bytes.i64(records, PAYLOAD + 0x10),
        Bytes.i64(records, 0x10),
        ticksPerSecond);
  }

  /** In whole units of 100 ns, as Windows' own tools give it; or {@link Numbers#NONE}. */
  long epochNanos(long ticks) {
    long elapsed = ticks - startTicks;
    long seconds = elapsed / ticksPerSecond;
    if (seconds > MAX_SECONDS || seconds < -MAX_SECONDS) {
      return Numbers.NONE;
    }
    long rest = (elapsed - seconds * ticksPerSecond) * FILETIME_UNITS_PER_SECOND / ticksPerSecond;
    return Numbers.epochNanos(startFiletime + seconds * FILETIME_UNITS_PER_SECOND + rest);
  }
}
