package dev.holdup.producer.chrome;

import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.producer.read.GcScope;
import dev.holdup.producer.read.OpenSlice;
import dev.holdup.producer.read.TraceSink;
import java.util.Map;

/** Tells V8's collections and their phases from other spans, which are calls. */
final class V8Spans implements SpanMeanings {
  private static final String MINOR = "V8 minor";
  private static final String MAJOR = "V8 major";

  /** Other categories give the same collection again, under these names. */
  private static final Map<String, String> COLLECTORS_OF_COPIES =
      Map.of(
          "V8.GCScavenger", MINOR,
          "V8.GC_SCAVENGER", MINOR,
          "V8.GCMinorMS", MINOR,
          "V8.GC_MINOR_MARK_SWEEPER", MINOR,
          "V8.GC_MINOR_MARK_COMPACTOR", MINOR,
          "V8.GCCompactor", MAJOR,
          "V8.GCFinalizeMC", MAJOR,
          "V8.GCFinalizeMCReduceMemory", MAJOR,
          "V8.GC_MARK_COMPACTOR", MAJOR);

  private final boolean hasTimelineCollections;
  private final TraceSink sink;

  /** In a file with no MinorGC or MajorGC at all, the outermost copy is the collection. */
  V8Spans(boolean hasTimelineCollections, TraceSink sink) {
    this.hasTimelineCollections = hasTimelineCollections;
    this.sink = sink;
  }

  static boolean isTimelineCollection(String name) {
    return name.equals("MinorGC") || name.equals("MajorGC");
  }

  @Override
  public void open(OpenSlice slice, Item span) {
    String name = span.name();
    if (isTimelineCollection(name)) {
      collect(slice, span, name.equals("MinorGC") ? MINOR : MAJOR);
    } else if (name.startsWith("V8.GC")) {
      openPart(slice, span);
    } else {
      slice.open(SpanKind.CALL, name, Stack.EMPTY);
    }
  }

  private void openPart(OpenSlice slice, Item span) {
    String name = span.name();
    GcScope scope = slice.gc();
    boolean paused = scope != null && scope.isPaused();
    String collector = COLLECTORS_OF_COPIES.get(name);
    if (collector != null && (paused || hasTimelineCollections)) {
      sink.count("repeatedCollections", 1);
    } else if (collector != null) {
      collect(slice, span, collector);
    } else if (paused || name.startsWith("V8.GC_") || name.startsWith("V8.GCIncrementalMarking")) {
      slice.openGc(SpanKind.GC_PHASE, name, scope == null ? besidePauses(name) : scope);
    } else {
      // Such as V8.GCHandleGCRequest. It can hold a whole pause, so it is not concurrent work.
      slice.open(SpanKind.CALL, name, Stack.EMPTY);
    }
  }

  private static void collect(OpenSlice slice, Item span, String collector) {
    GcScope pause = GcScope.concurrent(collector, span.detail()).insidePause();
    slice.openGc(SpanKind.GC_CYCLE, span.name(), pause);
    slice.openGc(SpanKind.GC_PAUSE, span.name(), pause);
  }

  private static GcScope besidePauses(String phase) {
    String collector = "V8";
    if (phase.contains("SCAVENGE") || phase.contains("MINOR") || phase.contains("YOUNG")) {
      collector = MINOR;
    } else if (phase.contains("_MC_") || phase.contains("Incremental") || phase.contains("FULL")) {
      collector = MAJOR;
    }
    boolean helpsPause =
        phase.contains("BACKGROUND") && (phase.contains("PARALLEL") || phase.contains("EVACUATE"));
    return helpsPause
        ? new GcScope(collector, "", 1, GcMode.WORKER)
        : GcScope.concurrent(collector, "");
  }
}
