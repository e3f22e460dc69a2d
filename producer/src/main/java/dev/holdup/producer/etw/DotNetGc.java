package dev.holdup.producer.etw;

import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Hashes;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The .NET runtime's collections and suspensions.
 *
 * <p>A suspension lasts from the request to stop managed threads until they run again. It is a
 * safepoint, and also a GC pause if it is for a collection. A blocking collection lies inside one
 * suspension; a background one starts in one, and has another before it ends.
 */
final class DotNetGc {
  private static final String COLLECTOR = ".NET GC";
  private static final int MAX_SUSPENDING_THREADS = 64;
  private static final List<String> GC_REASONS =
      List.of(
          "AllocSmall",
          "Induced",
          "LowMemory",
          "Empty",
          "AllocLarge",
          "OutOfSpaceSmallObjectHeap",
          "OutOfSpaceLargeObjectHeap",
          "InducedNoForce",
          "Stress",
          "InducedLowMemory",
          "InducedCompacting",
          "LowMemoryHost",
          "PMFullGC",
          "LowMemoryHostBlocking");
  private static final List<String> GC_TYPES =
      List.of("NonConcurrentGC", "BackgroundGC", "ForegroundGC");
  private static final List<String> SUSPEND_REASONS =
      List.of(
          "SuspendOther",
          "SuspendForGC",
          "SuspendForAppDomainShutdown",
          "SuspendForCodePitching",
          "SuspendForShutdown",
          "SuspendForDebugger",
          "SuspendForGCPrep",
          "SuspendForDebuggerSweep");
  private static final List<String> GENERATION_NAMES = List.of("gen0", "gen1", "gen2");

  /** Generation 3 is the large object heap, and 4 the pinned one. */
  private static final List<String> GENERATION_SIZES =
      IntStream.rangeClosed(0, 4).mapToObj(n -> ("GenerationSize" + n).intern()).toList();

  private final TraceSink sink;
  private final Problems problems;
  private final RecentValues<Cycle> cycles;
  private final RecentValues<ProcessState> processes;

  DotNetGc(TraceSink sink, Problems problems) {
    this.sink = sink;
    this.problems = problems;
    this.cycles = problems.boundedState();
    this.processes = problems.boundedState();
  }

  void collectionStarted(EtwEvent event, int version) {
    long key = cycleKey(event);
    Cycle open = cycles.get(key);
    if (open != null && open.version != version) {
      // The .NET Framework logs each start in two versions, microseconds apart.
      problems.count("duplicateEvents", 1);
      return;
    }
    boolean background = event.payload.label("Type", GC_TYPES).equals("BackgroundGC");
    String generation = event.payload.label("Depth", GENERATION_NAMES);
    String name = background ? "background" : generation.isEmpty() ? "collection" : generation;
    String cause = event.payload.label("Reason", GC_REASONS);
    Suspension suspension = process(event).current(event.thread);
    if (suspension != null && suspension.cause.isEmpty()) {
      suspension.pauseName = name;
      suspension.cause = cause;
    }
    boolean ownPause = !background && suspension == null;
    cycles.put(key, new Cycle(event.timeNanos, version, name, cause, ownPause));
    GcMode mode = background ? GcMode.CONCURRENT : GcMode.PAUSED;
    sink.event(
        new GcBegin(
            event.timeNanos,
            event.thread,
            SpanKind.GC_CYCLE,
            name,
            key,
            COLLECTOR,
            cause,
            0,
            mode));
  }

  void collectionEnded(EtwEvent event) {
    long key = cycleKey(event);
    Cycle cycle = cycles.remove(key);
    if (cycle != null && cycle.ownPause) {
      pause(event, event.thread, cycle.startNanos, cycle.name, cycle.cause);
    }
    sink.event(event.end(SpanKind.GC_CYCLE, "", key));
  }

  void suspending(EtwEvent event) {
    String reason = event.payload.label("Reason", SUSPEND_REASONS);
    boolean forGc = reason.startsWith("SuspendForGC");
    List<Suspension> open = process(event).suspensions;
    open.removeIf(earlier -> earlier.thread.isSameThread(event.thread));
    if (open.size() == MAX_SUSPENDING_THREADS) {
      open.remove(0);
      problems.count("forgottenState", 1);
    }
    open.add(new Suspension(event.timeNanos, event.thread, forGc ? reason : ""));
    sink.event(
        new GcBegin(
            event.timeNanos,
            event.thread,
            SpanKind.SAFEPOINT,
            reason.isEmpty() ? "suspension" : reason,
            EtwEvent.key(event.thread.key()),
            forGc ? COLLECTOR : "",
            "",
            0,
            GcMode.PAUSED));
  }

  void suspended(EtwEvent event) {
    Suspension suspension = process(event).current(event.thread);
    if (suspension != null) {
      suspension.reached = true;
    }
  }

  void restarted(EtwEvent event) {
    ProcessState process = process(event);
    Suspension suspension = process.current(event.thread);
    ThreadRef suspender = suspension == null ? event.thread : suspension.thread;
    if (suspension != null) {
      process.suspensions.remove(suspension);
      if (!suspension.pauseName.isEmpty()) {
        // A request that queued behind another suspension must not count that time again.
        long startNanos = Math.max(suspension.startNanos, process.restartNanos);
        pause(event, suspender, startNanos, suspension.pauseName, suspension.cause);
      }
    }
    process.restartNanos = event.timeNanos;
    sink.event(event.end(SpanKind.SAFEPOINT, "", EtwEvent.key(suspender.key())));
  }

  void heapMeasured(EtwEvent event) {
    long usedBytes = 0;
    for (String generation : GENERATION_SIZES) {
      usedBytes += event.payload.number(generation, 0);
    }
    sink.event(new HeapSize(event.timeNanos, event.thread, "", usedBytes, -1));
  }

  /** After lost events, an end may belong to a later begin than the one remembered. */
  void forget() {
    cycles.clear();
    processes.clear();
  }

  /** A finished interval, since its generation and cause are not known when it begins. */
  private void pause(EtwEvent end, ThreadRef thread, long startNanos, String name, String cause) {
    sink.event(
        new GcInterval(
            end.timeNanos,
            thread,
            end.timeNanos - startNanos,
            SpanKind.GC_PAUSE,
            name,
            COLLECTOR,
            cause,
            0,
            GcMode.PAUSED));
  }

  private static long cycleKey(EtwEvent event) {
    return EtwEvent.key(Hashes.combine(event.thread.processId(), event.payload.number("Count", 0)));
  }

  private ProcessState process(EtwEvent event) {
    ProcessState process = processes.get(event.thread.processId());
    if (process == null) {
      process = new ProcessState();
      processes.put(event.thread.processId(), process);
    }
    return process;
  }

  /** A cycle is its own pause if it blocks and its suspension was not recorded. */
  private record Cycle(long startNanos, int version, String name, String cause, boolean ownPause) {}

  private static final class Suspension {
    final long startNanos;
    final ThreadRef thread;

    /** Empty unless the suspension is for a collection. */
    String pauseName;

    String cause = "";
    boolean reached;

    Suspension(long startNanos, ThreadRef thread, String pauseName) {
      this.startNanos = startNanos;
      this.thread = thread;
      this.pauseName = pauseName;
    }
  }

  private static final class ProcessState {
    final List<Suspension> suspensions = new ArrayList<>(1);
    long restartNanos;

    /**
     * The thread's own suspension, or else the one in force: a background or server collection
     * restarts the runtime from another thread than the one that stopped it.
     */
    @Nullable Suspension current(ThreadRef thread) {
      Suspension best = null;
      for (Suspension suspension : suspensions) {
        if (suspension.thread.isSameThread(thread)) {
          return suspension;
        }
        if (best == null || suspension.reached || !best.reached) {
          best = suspension;
        }
      }
      return best;
    }
  }
}
