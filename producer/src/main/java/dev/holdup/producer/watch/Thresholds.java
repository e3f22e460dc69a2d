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

/** The recording's settings, which follow the rate of events so that recording stays cheap. */
final class Thresholds {
  private static final int MAX_WAITS_PER_SECOND = 1000;

  /** Most of a server's parks are those of idle workers, which the agent's events leave out. */
  private static final int MAX_JDK_PARKS_PER_SECOND_WITH_AGENT = 100;

  private static final int MAX_INLININGS_PER_SECOND = 5000;

  /** Below the default rules' 250 ms, so that no wait that alerts is missed. */
  private static final long MAX_RAISED_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long FIRST_RAISE_NANOS = TimeUnit.MICROSECONDS.toNanos(250);
  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int CALM_PERIODS = 15;

  /** Shorter calls and sleeps are a healthy program's daily work. */
  private static final long CALL_FLOOR_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final Map<SpanKind, List<String>> WAIT_EVENTS =
      Map.of(
          SpanKind.MONITOR_ENTER, List.of("JavaMonitorEnter"),
          SpanKind.MONITOR_WAIT, List.of("JavaMonitorWait"),
          SpanKind.PARK, List.of("ThreadPark"),
          SpanKind.PINNED, List.of("VirtualThreadPinned"));

  /** They are on by themselves in a JVM that has the agent. */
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

  private static final class Level {
    final long floorNanos;
    final int maxPerSecond;
    long thresholdNanos;
    long events;
    int calmPeriods;

    Level(long floorNanos, int maxPerSecond) {
      this.floorNanos = floorNanos;
      this.maxPerSecond = maxPerSecond;
      this.thresholdNanos = floorNanos;
    }

    /** Shorter waits come from other settings than this level's. */
    void count(Wait wait) {
      events += wait.durationNanos() >= thresholdNanos ? 1 : 0;
    }

    void adapt(double seconds) {
      double perSecond = events / seconds;
      events = 0;
      calmPeriods = perSecond < maxPerSecond / 10.0 ? calmPeriods + 1 : 0;
      if (perSecond > maxPerSecond) {
        long raisedNanos =
            Math.max(FIRST_RAISE_NANOS, thresholdNanos * (perSecond > 4 * maxPerSecond ? 8 : 2));
        thresholdNanos = Math.max(floorNanos, Math.min(MAX_RAISED_NANOS, raisedNanos));
      } else if (calmPeriods == CALM_PERIODS) {
        calmPeriods = 0;
        thresholdNanos = Math.max(floorNanos, thresholdNanos / 2);
      }
    }
  }

  private final Map<SpanKind, Level> levels = new EnumMap<>(SpanKind.class);

  /** That of jdk.ThreadPark. The agent records the parks between it and the level of all parks. */
  private final Level jdkParks;

  private long periodStartNanoTime;
  private long inlinings;
  private int periodsWithoutInlining;

  Thresholds(Duration floor, boolean withAgent, long nanoTime) {
    periodStartNanoTime = nanoTime;
    WAIT_EVENTS
        .keySet()
        .forEach(kind -> levels.put(kind, new Level(floor.toNanos(), MAX_WAITS_PER_SECOND)));
    long callFloorNanos = Math.max(CALL_FLOOR_NANOS, floor.toNanos());
    CALL_EVENTS
        .keySet()
        .forEach(kind -> levels.put(kind, new Level(callFloorNanos, MAX_WAITS_PER_SECOND)));
    jdkParks =
        new Level(
            floor.toNanos(),
            withAgent ? MAX_JDK_PARKS_PER_SECOND_WITH_AGENT : MAX_WAITS_PER_SECOND);
  }

  void observe(TraceEvent event) {
    if (event instanceof Wait wait) {
      Level level = levels.get(wait.kind());
      if (level != null) {
        level.count(wait);
      }
      if (wait.kind() == SpanKind.PARK) {
        jdkParks.count(wait);
      }
    } else if (event instanceof Inlining) {
      inlinings++;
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
    levels.values().forEach(level -> level.adapt(seconds));
    jdkParks.adapt(seconds);
    periodsWithoutInlining =
        inlinings / seconds > MAX_INLININGS_PER_SECOND
            ? CALM_PERIODS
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
          String threshold = text(level.thresholdNanos);
          WAIT_EVENTS
              .getOrDefault(kind, CALL_EVENTS.getOrDefault(kind, List.of()))
              .forEach(name -> enable(settings, name, threshold, true));
          AGENT_EVENTS
              .getOrDefault(kind, List.of())
              .forEach(name -> settings.put(name + "#threshold", threshold));
        });
    settings.put("jdk.ThreadPark#threshold", text(everyPark ? 0 : jdkParks.thresholdNanos));
    THROTTLED_EVENTS.forEach(name -> settings.put("jdk." + name + "#throttle", "off"));
    enable(settings, "ObjectAllocationSample", "0 ns", true);
    settings.put("jdk.ObjectAllocationSample#throttle", "20/s");
    settings.put("jdk.CompilerInlining#enabled", String.valueOf(periodsWithoutInlining == 0));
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
