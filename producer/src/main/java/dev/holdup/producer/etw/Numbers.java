package dev.holdup.producer.etw;

/** Integers as manifests and exports print them, and Windows' unit of time. */
final class Numbers {
  /** Stands for a value that is missing or is not a number. */
  static final long NONE = Long.MIN_VALUE;

  private static final long UNIX_EPOCH_FILETIME = 116_444_736_000_000_000L;
  private static final long NANOS_PER_FILETIME_UNIT = 100;

  private Numbers() {}

  /** Decimal or 0x hexadecimal, perhaps padded with spaces; otherwise {@link #NONE}. */
  static long parse(String padded) {
    String text = padded.trim();
    if (text.isEmpty() || text.charAt(0) > '9') {
      return NONE;
    }
    try {
      if (text.startsWith("0x") || text.startsWith("0X")) {
        return Long.parseUnsignedLong(text, 2, text.length(), 16);
      }
      return text.charAt(0) == '-' ? Long.parseLong(text) : Long.parseUnsignedLong(text);
    } catch (NumberFormatException notANumber) {
      return NONE;
    }
  }

  static long parse(String text, long absent) {
    long value = parse(text);
    return value == NONE ? absent : value;
  }

  /** {@link #NONE} before 1970, and past the year 2262, where nanoseconds overflow. */
  static long epochNanos(long filetime) {
    return filetime < UNIX_EPOCH_FILETIME
            || filetime - UNIX_EPOCH_FILETIME > Long.MAX_VALUE / NANOS_PER_FILETIME_UNIT
        ? NONE
        : (filetime - UNIX_EPOCH_FILETIME) * NANOS_PER_FILETIME_UNIT;
  }
}
