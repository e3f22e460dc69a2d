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
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** The recording's settings, which follow the rate of events so that recording stays cheap. */
final class Thresholds {
  private static final int MAX_WAITS_PER_SECOND = 1000;
  private static final int MAX_INLININGS_PER_SECOND = 5000;

  /** Below the default rules' 250 ms, so that no wait that alerts is missed. */
  private static final long MAX_RAISED_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long FIRST_RAISE_NANOS = TimeUnit.MICROSECONDS.toNanos(250);
  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int CALM_PERIODS = 15;

  private static final Map<SpanKind, String> WAIT_EVENTS =
      Map.of(
          SpanKind.MONITOR_ENTER, "JavaMonitorEnter",
          SpanKind.MONITOR_WAIT, "JavaMonitorWait",
          SpanKind.PARK, "ThreadPark",
          SpanKind.PINNED, "VirtualThreadPinned");

  private static final Map<String, String> FIXED_THRESHOLDS =
      Map.of("GCPhaseParallel", "1 ms", "CompilerPhase", "10 ms");

  private static final List<String> UNFILTERED_EVENTS =
      List.of(
          "ActiveSetting",
          "DataLoss",
          "GCConfiguration",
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
          "CodeCacheFull",
          "CodeCacheStatistics");

  private static final class Level {
    long thresholdNanos;
    long events;
    int calmPeriods;
  }

  private final long floorNanos;
  private final Map<SpanKind, Level> levels = new EnumMap<>(SpanKind.class);
  private long periodStartNanoTime;
  private long inlinings;
  private int periodsWithoutInlining;

  Thresholds(Duration floor, long nanoTime) {
    floorNanos = floor.toNanos();
    periodStartNanoTime = nanoTime;
    WAIT_EVENTS
        .keySet()
        .forEach(
            kind ->
                levels.computeIfAbsent(kind, unused -> new Level()).thresholdNanos = floorNanos);
  }

  void observe(TraceEvent event) {
    if (event instanceof Wait wait) {
      Level level = levels.get(wait.kind());
      // Shorter waits come from another recording's settings, which ours cannot change.
      if (level != null && wait.durationNanos() >= level.thresholdNanos) {
        level.events++;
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
    levels.values().forEach(level -> adapt(level, level.events / seconds));
    periodsWithoutInlining =
        inlinings / seconds > MAX_INLININGS_PER_SECOND
            ? CALM_PERIODS
            : Math.max(0, periodsWithoutInlining - 1);
    inlinings = 0;
    return !settings(false).equals(before);
  }

  private void adapt(Level level, double perSecond) {
    level.events = 0;
    level.calmPeriods = perSecond < MAX_WAITS_PER_SECOND / 10.0 ? level.calmPeriods + 1 : 0;
    if (perSecond > MAX_WAITS_PER_SECOND) {
      long raisedNanos =
          Math.max(
              FIRST_RAISE_NANOS,
              level.thresholdNanos * (perSecond > 4 * MAX_WAITS_PER_SECOND ? 8 : 2));
      level.thresholdNanos = Math.max(floorNanos, Math.min(MAX_RAISED_NANOS, raisedNanos));
    } else if (level.calmPeriods == CALM_PERIODS) {
      level.calmPeriods = 0;
      level.thresholdNanos = Math.max(floorNanos, level.thresholdNanos / 2);
    }
  }

  /** With {@code everyPark}, parks have no threshold. */
  Map<String, String> settings(boolean everyPark) {
    Map<String, String> settings = new HashMap<>();
    UNFILTERED_EVENTS.forEach(name -> enable(settings, name, "0 ns", false));
    FIXED_THRESHOLDS.forEach((name, threshold) -> enable(settings, name, threshold, false));
    levels.forEach(
        (kind, level) ->
            enable(
                settings,
                Objects.requireNonNull(WAIT_EVENTS.get(kind)),
                text(everyPark && kind == SpanKind.PARK ? 0 : level.thresholdNanos),
                true));
    settings.put("jdk.CompilerInlining#enabled", String.valueOf(periodsWithoutInlining == 0));
    settings.put("jdk.CodeCacheStatistics#period", "10 s");
    settings.put("jdk.GCConfiguration#period", "beginChunk");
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
