package dev.holdup.producer.read;

import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.GcBegin;

/**
 * A place inside a collection, for formats that give its parts as nested slices. It begins the
 * spans that start there, and knows the scope inside each.
 *
 * @param level the level of a phase that starts here
 */
public record GcScope(String collector, String cause, int level, GcMode mode) {
  public static GcScope concurrent(String collector, String cause) {
    return new GcScope(collector, cause, 0, GcMode.CONCURRENT);
  }

  public boolean isPaused() {
    return mode == GcMode.PAUSED;
  }

  public GcScope insidePause() {
    return new GcScope(collector, cause, 1, GcMode.PAUSED);
  }

  public GcScope insidePhase() {
    return new GcScope(collector, cause, level + 1, mode);
  }

  /** Opens a span that nests on its thread. Only a phase takes this scope's level. */
  public GcBegin begin(long timeNanos, ThreadRef thread, SpanKind kind, String name) {
    int spanLevel = kind == SpanKind.GC_PHASE ? level : 0;
    return new GcBegin(timeNanos, thread, kind, name, 0, collector, cause, spanLevel, mode);
  }
}
