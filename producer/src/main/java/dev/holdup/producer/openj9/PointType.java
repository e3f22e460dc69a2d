package dev.holdup.producer.openj9;

/** What a tracepoint marks. */
enum PointType {
  EVENT,
  ENTRY,
  EXIT,
  EXCEPTIONAL_EXIT,
  ASSERTION,
  /** In a binary trace, a tracepoint that is neither catalogued nor built in. */
  UNKNOWN;

  /** From the type code of a {@code .dat} line. */
  static PointType ofCode(int code) {
    return switch (code) {
      case 2, 3 -> ENTRY;
      case 4 -> EXIT;
      case 5 -> EXCEPTIONAL_EXIT;
      case 12 -> ASSERTION;
      default -> EVENT;
    };
  }
}
