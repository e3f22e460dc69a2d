package dev.holdup.producer.openj9;

import java.util.concurrent.TimeUnit;

/** Adds the days that text lines leave out, by noticing when their time of day starts over. */
final class DayCounter {
  static final long DAY_NANOS = TimeUnit.DAYS.toNanos(1);

  /** Smaller steps against the flow come from racing threads, or from a clock being set. */
  private static final long JITTER_NANOS = TimeUnit.HOURS.toNanos(1);

  /** Keeps the times of a damaged file from overflowing. */
  private static final long MAX_NANOS = 10_000 * DAY_NANOS;

  private final int direction;
  private long previousNanos;
  private boolean started;

  private DayCounter(int direction) {
    this.direction = direction;
  }

  static DayCounter forwards() {
    return new DayCounter(1);
  }

  static DayCounter backwards() {
    return new DayCounter(-1);
  }

  /** Nanoseconds since the start of the first line's day. */
  long next(long nanosOfDay) {
    long stepNanos = direction * (nanosOfDay - previousNanos);
    if (started) {
      stepNanos = Math.floorMod(stepNanos + JITTER_NANOS, DAY_NANOS) - JITTER_NANOS;
    }
    started = true;
    previousNanos = (previousNanos + direction * stepNanos) % MAX_NANOS;
    return previousNanos;
  }
}
