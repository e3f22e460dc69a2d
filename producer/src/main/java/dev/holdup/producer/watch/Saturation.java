package dev.holdup.producer.watch;

import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.CpuShortage;
import java.util.function.LongSupplier;

/** Whether a JVM has no CPU to spare, so that whatever recording takes is taken from its work. */
final class Saturation {
  private static final double LEAST_SHARE_OF_CORES = 0.75;

  final int cores;
  private final LongSupplier cpuNanos;
  private long lastCpuNanos;
  private boolean throttled;

  Saturation(int cores, LongSupplier cpuNanos) {
    this.cores = cores;
    this.cpuNanos = cpuNanos;
    lastCpuNanos = cpuNanos.getAsLong();
  }

  /** A container's quota can be a fraction of the cores that its JVM counts. */
  void observe(TraceEvent event) {
    throttled |= event instanceof CpuShortage shortage && shortage.throttledPercent() > 0;
  }

  /** Whether it was saturated since the last call, that many seconds ago. */
  boolean endPeriod(double seconds) {
    long nowCpuNanos = cpuNanos.getAsLong();
    boolean saturated =
        throttled || (nowCpuNanos - lastCpuNanos) / 1e9 >= LEAST_SHARE_OF_CORES * cores * seconds;
    lastCpuNanos = nowCpuNanos;
    throttled = false;
    return saturated;
  }
}
