package dev.holdup.agent;

import java.util.concurrent.TimeUnit;

/** Lets costly work go on freely for a while, and then for a small share of the time. */
final class TimeBudget {
  private static final long MOST_SAVED_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int ELAPSED_PER_EARNED = 500;

  private long savedNanos = MOST_SAVED_NANOS;
  private long earnedUntilNanoTime;

  TimeBudget(long nanoTime) {
    earnedUntilNanoTime = nanoTime;
  }

  boolean hasTimeAt(long nanoTime) {
    long earnedNanos = (nanoTime - earnedUntilNanoTime) / ELAPSED_PER_EARNED;
    savedNanos = Math.min(MOST_SAVED_NANOS, savedNanos + earnedNanos);
    earnedUntilNanoTime = nanoTime;
    return savedNanos > 0;
  }

  void spend(long nanos) {
    savedNanos -= nanos;
  }
}
