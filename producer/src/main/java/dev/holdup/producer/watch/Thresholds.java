package dev.holdup.producer.watch;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Inlining;
import dev.holdup.event.TraceEvent.Wait;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The recording's settings, which follow the rate of events so that recording stays cheap. */
final class Thresholds {
  private static final int MAX_WAITS_PER_SECOND = 1000;

  /** Most of a server's parks are those of idle workers, which the agent's events leave out. */
  private static final int MAX_JDK_PARKS_PER_SECOND_WITH_AGENT = 100;

  /** With the deep stacks of its waiter and its waker, a wait can cost 40 µs. */
  private static final int MAX_BRIEF_WAITS_PER_SATURATED_CORE = 20;

  private static final int MAX_INLININGS_PER_SECOND = 5000;

  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** Shorter calls and sleeps are a healthy program's daily work. */
  private static final long CALL_FLOOR_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final Map<SpanKind, List<String>> WAIT_EVENTS =
      Map.of(
          SpanKind.MONITOR_ENTER, List.of("JavaMonitorEnter"),
          SpanKind.MONITOR_WAIT, List.of("JavaMonitorWait"),
          SpanKind.PARK, List.of("ThreadPark"),
          SpanKind.PINNED, List.of("VirtualThreadPinned"));

  /**
   * They are on by themselves in a JVM that has the agent, which adds up the shorter waits of these
   * kinds.
   */
  private static final Map<SpanKind, List<String>> AGENT_EVENTS =
      Map.of(
          SpanKind.PARK,
          List.of("holdup.Unpark", "holdup.ThreadPark", "holdup.VirtualThreadPark"),
          SpanKind.MONITOR_ENTER,
          List.of("holdup.VirtualThreadMonitorEnter"));

  private static final Map<SpanKind, List<String>> CALL_EVENTS =
      Map.of(
          SpanKind.SOCKET_READ, List.of("SocketRead"),
          SpanKind.SOCKET_WRITE, List.of("SocketWrite"),
          SpanKind.FILE_READ, List.of("FileRead"),
          SpanKind.FILE_WRITE, List.of("FileWrite", "FileForce"),
          SpanKind.SLEEP, List.of("ThreadSleep"));

  /** JDK 25 would keep only so many of these a second, however long they are. */
  private static final List<String> THROTTLED_EVENTS =
      List.of("SocketRead", "SocketWrite", "FileRead", "FileWrite");

  private static final Map<String, String> PERIODS =
      Map.of(
          "CPULoad", "1 s",
          "ContainerCPUThrottling", "2 s",
          "CodeCacheStatistics", "60 s",
          "GCConfiguration", "beginChunk");

  private static final Map<String, String> FIXED_THRESHOLDS =
      Map.of("GCPhaseParallel", "1 ms", "CompilerPhase", "10 ms");

  private static final List<String> UNFILTERED_EVENTS =
      List.of(
          "ActiveSetting",
          "DataLoss",
          "GarbageCollection",
          "GCHeapSummary",
          "GCPhasePause",
          "GCPhasePauseLevel1",
          "GCPhasePauseLevel2",
          "GCPhaseConcurrent",
          "GCPhaseConcurrentLevel1",
          "GCPhaseConcurrentLevel2",
          "ZAllocationStall",
          "SafepointBegin",
          "ExecuteVMOperation",
          "Compilation",
          "CompilationFailure",
          "Deoptimization",
          "SweepCodeCache",
          "CodeCacheFull");

  private final Map<SpanKind, ThresholdLevel> levels = new EnumMap<>(SpanKind.class);

  /** That of jdk.ThreadPark. The agent records the parks between it and the level of all parks. */
  private final ThresholdLevel jdkParks;

  /** Null with no agent, where nothing adds up the waits that a threshold leaves out. */
  private final @Nullable Saturation saturation;

  private long periodStartNanoTime;
  private long inlinings;
  private int periodsWithoutInlining;

  private Thresholds(
      Duration floor, int maxJdkParksPerSecond, @Nullable Saturation saturation, long nanoTime) {
    this.saturation = saturation;
    periodStartNanoTime = nanoTime;
    for (SpanKind kind : WAIT_EVENTS.keySet()) {
      levels.put(kind, new ThresholdLevel(floor.toNanos(), MAX_WAITS_PER_SECOND));
    }
    long callFloorNanos = Math.max(CALL_FLOOR_NANOS, floor.toNanos());
    for (SpanKind kind : CALL_EVENTS.keySet()) {
      levels.put(kind, new ThresholdLevel(callFloorNanos, MAX_WAITS_PER_SECOND));
    }
    jdkParks = new ThresholdLevel(floor.toNanos(), maxJdkParksPerSecond);
  }

  static Thresholds withoutAgent(Duration floor, long nanoTime) {
    return new Thresholds(floor, MAX_WAITS_PER_SECOND, null, nanoTime);
  }

  static Thresholds withAgent(Duration floor, Saturation saturation, long nanoTime) {
    return new Thresholds(floor, MAX_JDK_PARKS_PER_SECOND_WITH_AGENT, saturation, nanoTime);
  }

  void observe(TraceEvent event) {
    if (event instanceof Wait wait) {
      ThresholdLevel level = levels.get(wait.kind());
      if (level != null) {
        level.count(wait.durationNanos());
      }
      if (wait.kind() == SpanKind.PARK) {
        jdkParks.count(wait.durationNanos());
      }
    } else if (event instanceof Inlining) {
      inlinings++;
    } else if (saturation != null) {
      saturation.observe(event);
    }
  }

  /** Returns whether the settings have changed. */
  boolean adapt(long nanoTime) {
    if (nanoTime - periodStartNanoTime < PERIOD_NANOS) {
      return false;
    }
    Map<String, String> before = settings(false);
    double seconds = (nanoTime - periodStartNanoTime) / 1e9;
    periodStartNanoTime = nanoTime;
    int maxBrief =
        saturation != null && saturation.endPeriod(seconds)
            ? MAX_BRIEF_WAITS_PER_SATURATED_CORE * saturation.cores
            : Integer.MAX_VALUE;
    levels.forEach(
        (kind, level) ->
            level.endPeriod(
                seconds, AGENT_EVENTS.containsKey(kind) ? maxBrief : Integer.MAX_VALUE));
    jdkParks.endPeriod(seconds, maxBrief);
    periodsWithoutInlining =
        inlinings / seconds > MAX_INLININGS_PER_SECOND
            ? ThresholdLevel.CALM_PERIODS
            : Math.max(0, periodsWithoutInlining - 1);
    inlinings = 0;
    return !settings(false).equals(before);
  }

  /** With {@code everyPark}, parks have no threshold. */
  Map<String, String> settings(boolean everyPark) {
    Map<String, String> settings = new HashMap<>();
    UNFILTERED_EVENTS.forEach(name -> enable(settings, name, "0 ns", false));
    FIXED_THRESHOLDS.forEach((name, threshold) -> enable(settings, name, threshold, false));
    levels.forEach(
        (kind, level) -> {
          String threshold = text(level.nanos());
          WAIT_EVENTS
              .getOrDefault(kind, CALL_EVENTS.getOrDefault(kind, List.of()))
              .forEach(name -> enable(settings, name, threshold, true));
          AGENT_EVENTS
              .getOrDefault(kind, List.of())
              .forEach(name -> settings.put(name + "#threshold", threshold));
        });
    settings.put("jdk.ThreadPark#threshold", text(everyPark ? 0 : jdkParks.nanos()));
    THROTTLED_EVENTS.forEach(name -> settings.put("jdk." + name + "#throttle", "off"));
    enable(settings, "ObjectAllocationSample", "0 ns", true);
    settings.put("jdk.ObjectAllocationSample#throttle", "20/s");
    settings.put("jdk.CompilerInlining#enabled", String.valueOf(periodsWithoutInlining == 0));
    settings.put("holdup.CpuThrottling#enabled", "false");
    PERIODS.forEach(
        (name, period) -> {
          enable(settings, name, "0 ns", false);
          settings.put("jdk." + name + "#period", period);
        });
    return settings;
  }

  private static void enable(
      Map<String, String> settings, String name, String threshold, boolean stacks) {
    settings.put("jdk." + name + "#enabled", "true");
    settings.put("jdk." + name + "#threshold", threshold);
    settings.put("jdk." + name + "#stackTrace", String.valueOf(stacks));
  }

  private static String text(long nanos) {
    return nanos % 1_000_000 == 0 ? nanos / 1_000_000 + " ms" : nanos + " ns";
  }
}
