package dev.holdup.producer.read;

/** For formats that do not name their clock. */
public final class Clocks {
  private Clocks() {}

  /** No machine has been up for 31 years, so a later time counts from 1970. */
  public static boolean isEpochTime(long timeNanos) {
    return timeNanos >= 1_000_000_000_000_000_000L;
  }
}
