package dev.holdup.producer.ftrace;

import dev.holdup.avro.SpanKind;
import dev.holdup.producer.read.GcScope;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the Android runtime's collections, their pauses and their phases from other slices. */
final class ArtCollections {
  private static final Pattern CYCLE =
      Pattern.compile(
          "([A-Z]\\w*+) ([a-z +]*(?:copying|mark ?sweep|mark compact|semispace)[a-z +]*) GC");
  private static final String SUSPENDED = "Mutator threads suspended for ";
  private static final Set<String> STALLS =
      Set.of(
          "GC: Wait For Completion",
          "GC: Wait For Completion Alloc",
          "GC: Wait For Completion NativeAlloc");

  /** For parts of a collection that began before the trace did. */
  private static final GcScope UNKNOWN = GcScope.concurrent("ART", "");

  private static final GcScope COMPACTION = GcScope.concurrent("concurrent mark compact", "");

  private ArtCollections() {}

  /** Opens the slice's spans, or returns false if it has nothing to do with the collector. */
  static boolean begin(Slice slice, String name) {
    if (name.endsWith(" GC") && beginCycle(slice, name)) {
      return true;
    }
    GcScope scope = slice.gc();
    if (scope == null && name.equals("CompactionPhase")) {
      // Some versions write it after the slice of its collection.
      scope = COMPACTION;
    }
    boolean suspends = name.startsWith(SUSPENDED);
    if (scope == null && suspends && !name.endsWith(" ScopedPause")) {
      GcScope none = GcScope.concurrent("", "").insidePause();
      String operation = name.substring(SUSPENDED.length());
      slice.openGc(SpanKind.SAFEPOINT, operation, none);
    } else if ((scope == null || !scope.isPaused())
        && (suspends || name.equals("ThreadListFlip") || name.startsWith("(Paused)"))) {
      GcScope pause = (scope == null ? UNKNOWN : scope).insidePause();
      slice.openGc(SpanKind.GC_PAUSE, name, pause);
    } else if (scope != null) {
      slice.openGc(SpanKind.GC_PHASE, name, scope);
    } else if (STALLS.contains(name)) {
      slice.openGc(SpanKind.GC_STALL, name, UNKNOWN);
    } else {
      return false;
    }
    return true;
  }

  private static boolean beginCycle(Slice slice, String name) {
    Matcher cycle = CYCLE.matcher(name);
    if (!cycle.matches()) {
      return false;
    }
    String collector = cycle.group(2);
    GcScope scope = GcScope.concurrent(collector, cycle.group(1));
    if (!collector.contains("concurrent")) {
      scope = scope.insidePause();
    }
    slice.openGc(SpanKind.GC_CYCLE, collector, scope);
    if (scope.isPaused()) {
      slice.openGc(SpanKind.GC_PAUSE, collector, scope);
    } else if (scope.cause().equals("Alloc")) {
      // The thread that could not allocate runs the collection itself.
      slice.openGc(SpanKind.GC_STALL, "Alloc", scope);
    }
    return true;
  }
}
