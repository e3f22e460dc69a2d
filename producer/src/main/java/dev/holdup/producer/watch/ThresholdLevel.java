package dev.holdup.producer.watch;

import java.util.concurrent.TimeUnit;

/** The threshold of one kind of wait, which rises with their rate and comes back after a calm. */
final class ThresholdLevel {
  static final int CALM_PERIODS = 15;

  /** Below the default rules' 250 ms, so that no wait that alerts is missed. */
  private static final long MAX_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** The JDK's settings "profile" record no shorter wait. */
  private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long FIRST_RAISE_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

  private final long floorNanos;
  private final int maxPerSecond;
  private long nanos;
  private long waits;
  private long briefWaits;
  private int calmPeriods;

  ThresholdLevel(long floorNanos, int maxPerSecond) {
    this.floorNanos = floorNanos;
    this.maxPerSecond = maxPerSecond;
    nanos = floorNanos;
  }

  long nanos() {
    return nanos;
  }

  /** Shorter waits come from other settings than this one. */
  void count(long waitNanos) {
    if (waitNanos >= nanos) {
      waits++;
      briefWaits += waitNanos < BRIEF_NANOS ? 1 : 0;
    }
  }

  void endPeriod(double seconds, int maxBriefPerSecond) {
    double perSecond = waits / seconds;
    double briefPerSecond = briefWaits / seconds;
    waits = 0;
    briefWaits = 0;
    boolean calm = perSecond < maxPerSecond / 10.0 && briefPerSecond < maxBriefPerSecond / 4.0;
    calmPeriods = calm ? calmPeriods + 1 : 0;
    if (perSecond > maxPerSecond) {
      raise(perSecond > 4 * maxPerSecond ? 8 : 2, MAX_NANOS);
    } else if (briefPerSecond > maxBriefPerSecond) {
      raise(2, BRIEF_NANOS);
    } else if (calmPeriods == CALM_PERIODS) {
      calmPeriods = 0;
      nanos = Math.max(floorNanos, nanos / 2);
    }
  }

  private void raise(int factor, long mostNanos) {
    nanos = Math.max(floorNanos, Math.min(mostNanos, Math.max(FIRST_RAISE_NANOS, nanos * factor)));
  }
}
