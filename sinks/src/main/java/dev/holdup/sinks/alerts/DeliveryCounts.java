package dev.holdup.sinks.alerts;

import java.util.concurrent.atomic.AtomicLongArray;

/** One receiver's counters since the process started. Thread-safe. */
public final class DeliveryCounts {
  private final AtomicLongArray counts = new AtomicLongArray(DeliveryCounter.values().length);

  public long get(DeliveryCounter counter) {
    return counts.get(counter.ordinal());
  }

  void add(DeliveryCounter counter, long amount) {
    counts.addAndGet(counter.ordinal(), amount);
  }
}
