package dev.holdup.producer.jfr;

import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.CpuShortage;
import java.util.function.Consumer;

/**
 * Passes on those readings of the machine's load, and of a container's throttling, that show a
 * shortage.
 */
final class CpuReadings {
  private static final int BUSY_PERCENT = 90;
  private static final int UNKNOWN = -1;

  /** The JDK and the agent may both read the totals, and a few periods make no percentage. */
  private static final long LEAST_INTERVAL_NANOS = 500_000_000;

  /** Running totals since the container started. */
  private record Throttling(
      long timeNanos, long periods, long throttledPeriods, long throttledNanos) {}

  private final Consumer<TraceEvent> out;
  private long lastLoadNanos;
  private Throttling last = new Throttling(0, 0, 0, 0);

  CpuReadings(Consumer<TraceEvent> out) {
    this.out = out;
  }

  void load(JfrEvent event) {
    long timeNanos = event.endNanos();
    int machine = (int) Math.round(100 * event.decimal("machineTotal"));
    if (machine >= BUSY_PERCENT && lastLoadNanos != 0 && timeNanos > lastLoadNanos) {
      int process = (int) Math.round(100 * (event.decimal("jvmUser") + event.decimal("jvmSystem")));
      out.accept(
          new CpuShortage(
              timeNanos, ThreadRef.NONE, timeNanos - lastLoadNanos, machine, process, 0, 0));
    }
    lastLoadNanos = timeNanos;
  }

  void throttling(JfrEvent event) {
    Throttling now =
        new Throttling(
            event.endNanos(),
            event.number("cpuElapsedSlices"),
            event.number("cpuThrottledSlices"),
            event.number("cpuThrottledTime"));
    if (Math.abs(now.timeNanos() - last.timeNanos()) < LEAST_INTERVAL_NANOS) {
      return;
    }
    long periods = now.periods() - last.periods();
    long throttled = now.throttledPeriods() - last.throttledPeriods();
    if (last.timeNanos() != 0
        && now.timeNanos() > last.timeNanos()
        && throttled > 0
        && periods >= throttled) {
      out.accept(
          new CpuShortage(
              now.timeNanos(),
              ThreadRef.NONE,
              now.timeNanos() - last.timeNanos(),
              UNKNOWN,
              UNKNOWN,
              (int) (100 * throttled / periods),
              now.throttledNanos() - last.throttledNanos()));
    }
    last = now;
  }
}
