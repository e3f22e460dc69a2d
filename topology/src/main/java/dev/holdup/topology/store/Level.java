package dev.holdup.topology.store;

/**
 * The lengths of time for which digests are kept. A node's number is its start divided by its
 * length.
 */
public enum Level {
  WINDOW(1),
  MINUTE(6),
  TEN_MINUTES(60),
  HOUR(360),
  DAY(8640);

  public static final long WINDOW_NANOS = 10_000_000_000L;
  static final Level[] ALL = values();

  private final long windows;

  Level(long windows) {
    this.windows = windows;
  }

  public static long windowAt(long timeNanos) {
    return Math.floorDiv(timeNanos, WINDOW_NANOS);
  }

  public long nanos() {
    return windows * WINDOW_NANOS;
  }

  long nodeOf(long window) {
    return Math.floorDiv(window, windows);
  }

  long firstWindow(long node) {
    return node * windows;
  }

  long lastWindow(long node) {
    return firstWindow(node + 1) - 1;
  }

  Level below() {
    return ALL[ordinal() - 1];
  }
}
