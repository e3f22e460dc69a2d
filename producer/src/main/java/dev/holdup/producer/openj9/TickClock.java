package dev.holdup.producer.openj9;

import java.util.concurrent.TimeUnit;

/**
 * Turns ticks into epoch time. The header gives the start in both, and each buffer the time of its
 * writing in both, from which the rate follows.
 */
final class TickClock {
  private static final int SECONDS_AND_NANOS = 3;
  private static final int Z_TIME_OF_DAY = 6;
  private static final long MAX_NANOS = 1L << 62;

  private final BinaryHeader header;
  private final double nanosPerTick;

  TickClock(BinaryHeader header, long latestTicks, long latestMillis) {
    this.header = header;
    this.nanosPerTick =
        switch (header.clockKind()) {
          case SECONDS_AND_NANOS -> 1;
          case Z_TIME_OF_DAY -> 1000.0 / 4096;
          default -> 1e6 / ticksPerMilli(header, latestTicks, latestMillis);
        };
  }

  long epochNanos(long ticks) {
    long startTicks = header.startTicks();
    long elapsed =
        header.clockKind() == SECONDS_AND_NANOS
            ? unpack(ticks) - unpack(startTicks)
            : ticks - startTicks;
    long nanos =
        TimeUnit.MILLISECONDS.toNanos(header.startMillis()) + (long) (elapsed * nanosPerTick);
    return Math.max(0, Math.min(nanos, MAX_NANOS));
  }

  private static long unpack(long ticks) {
    return (ticks >>> 32) * 1_000_000_000 + (ticks & 0xFFFFFFFFL);
  }

  /** A measured rate that a power of ten explains, given whole milliseconds, is that power. */
  private static double ticksPerMilli(BinaryHeader header, long latestTicks, long latestMillis) {
    double elapsedMillis = (double) latestMillis - header.startMillis();
    double measured = (latestTicks - header.startTicks()) / elapsedMillis;
    if (elapsedMillis <= 0 || !(measured > 0)) {
      boolean countsEpochMicros =
          Math.abs(header.startTicks() / 1000 - header.startMillis()) < 1000;
      return countsEpochMicros ? 1e3 : 1e6;
    }
    double round = Math.pow(10, Math.rint(Math.log10(measured)));
    return Math.abs(measured / round - 1) <= 0.001 + 2 / elapsedMillis ? round : measured;
  }
}
