package dev.holdup.producer.jfr;

import dev.holdup.producer.read.TraceSink;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** States which thresholds were in force in a chunk, and what it therefore cannot show. */
final class RecorderSettings {
  /** For each event type, what is missing without it. */
  private static final Map<String, String> SUBJECTS =
      Map.ofEntries(
          Map.entry("jdk.JavaMonitorEnter", "contention on monitors"),
          Map.entry("jdk.JavaMonitorWait", "time in Object.wait"),
          Map.entry("jdk.ThreadPark", "parks and contention on java.util.concurrent locks"),
          Map.entry("holdup.ThreadPark", "the parks below the threshold of jdk.ThreadPark"),
          Map.entry("jdk.VirtualThreadPinned", "pinned virtual threads"),
          Map.entry("jdk.SocketRead", "slow peers"),
          Map.entry("jdk.FileWrite", "slow disks and pipes"),
          Map.entry("jdk.ThreadSleep", "holders that sleep"),
          Map.entry("jdk.ExecutionSample", "holders that compute"),
          Map.entry("jdk.CPULoad", "a shortage of CPU"),
          Map.entry("jdk.GarbageCollection", "collections"),
          Map.entry("jdk.GCPhasePause", "the times of single GC pauses"),
          Map.entry("jdk.SafepointBegin", "the time to reach safepoints"),
          Map.entry("jdk.ExecuteVMOperation", "the operations at safepoints"),
          Map.entry("jdk.Compilation", "compilations"),
          Map.entry("jdk.CompilerInlining", "inlining decisions"),
          Map.entry("jdk.ThreadDump", "waits that never ended, such as deadlocks"));

  private static final Set<String> NEED_STACKS =
      Set.of("jdk.JavaMonitorEnter", "jdk.ThreadPark", "jdk.SocketRead");

  private record Threshold(long sinceNanos, String value) {}

  private final boolean asyncProfiler;
  private final Map<String, Threshold> thresholds = new TreeMap<>();
  private final Map<String, Boolean> everEnabled = new TreeMap<>();
  private final Map<String, String> throttles = new TreeMap<>();
  private final Set<String> withoutStacks = new TreeSet<>();
  private String dumpPeriod = "";
  private String virtualThreadLimit = "";
  private boolean hasAgent;

  RecorderSettings(boolean asyncProfiler) {
    this.asyncProfiler = asyncProfiler;
  }

  void declare(String type, Set<String> fields) {
    hasAgent |= type.equals("holdup.VirtualThreadPark");
    if (type.equals("jdk.VirtualThreadPinned")) {
      // The field came with JDK 24, where virtual threads also unmount in synchronized code.
      virtualThreadLimit =
          fields.contains("pinnedReason")
              ? "This JDK records nothing when an unpinned virtual thread parks or waits for any lock, monitors included."
              : "This JDK records nothing when an unpinned virtual thread parks or waits for a java.util.concurrent lock.";
    }
  }

  void add(JfrEvent event) {
    String type = event.settingFor();
    if (!SUBJECTS.containsKey(type)) {
      return;
    }
    String value = event.text("value");
    switch (event.text("name")) {
      case "enabled" -> everEnabled.merge(type, value.equals("true"), Boolean::logicalOr);
      case "threshold" ->
          thresholds.merge(
              type,
              new Threshold(event.endNanos(), value),
              (a, b) -> a.sinceNanos() > b.sinceNanos() ? a : b);
      case "throttle" -> throttles.put(type, value);
      case "period" -> dumpPeriod = type.equals("jdk.ThreadDump") ? value : dumpPeriod;
      case "stackTrace", "stacktrace" -> {
        if (value.equals("false") && NEED_STACKS.contains(type)) {
          withoutStacks.add(type);
        }
      }
      default -> {}
    }
  }

  /** {@code sampled}: the agent's sampler ran, which shows all that thread dumps would. */
  void stateTo(TraceSink sink, boolean sampled) {
    if (sampled) {
      everEnabled.remove("jdk.ThreadDump");
    }
    if (asyncProfiler) {
      sink.blindSpot(
          "async-profiler samples lock waits, so counts and totals are lower bounds; it records no"
              + " owners, no parks other than on locks and semaphores, and no GC pauses.");
      return;
    }
    if (everEnabled.isEmpty()) {
      sink.blindSpot(
          "The recording does not state its settings, so any event may have been off or above a threshold.");
    }
    everEnabled.forEach(
        (type, enabled) -> {
          Threshold threshold = thresholds.get(type);
          if (!enabled) {
            sink.blindSpot(
                type + " was off, so the recording does not show " + SUBJECTS.get(type) + ".");
          } else if (threshold != null) {
            sink.setting(type + " threshold", threshold.value());
          }
        });
    throttles.forEach(
        (type, rate) -> {
          if (everEnabled.getOrDefault(type, false) && !rate.equals("off")) {
            sink.blindSpot(
                type
                    + " was throttled to "
                    + rate
                    + ", which drops events whatever their length; record with "
                    + type
                    + "#throttle=off.");
          }
        });
    withoutStacks.stream()
        .filter(type -> everEnabled.getOrDefault(type, false))
        .forEach(
            type ->
                sink.blindSpot(
                    type
                        + " has no stacks, so its sites are unknown, and a held-up thread can look idle."));
    if (everEnabled.getOrDefault("jdk.ThreadDump", false)
        && !dumpPeriod.isEmpty()
        && Character.isDigit(dumpPeriod.charAt(0))) {
      sink.blindSpot(
          "jdk.ThreadDump was taken every "
              + dumpPeriod
              + ", and only a dump shows a wait that never ended, such as a deadlock.");
    }
    if (!hasAgent && !virtualThreadLimit.isEmpty()) {
      sink.blindSpot(virtualThreadLimit);
    }
  }
}
