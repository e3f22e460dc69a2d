package dev.holdup.producer.read;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.Opening;
import dev.holdup.event.TraceEvent.WaitBegin;
import org.jspecify.annotations.Nullable;

/**
 * A named stretch of a thread's time that has begun. It stands for the spans that are opened on it:
 * usually one, none if it repeats another, and two for a collection that is also a pause.
 */
public class OpenSlice {
  private final TraceSink sink;
  private final long startNanos;
  private final ThreadRef thread;
  private final long key;
  private @Nullable GcScope gc;
  private @Nullable SpanKind outerKind;
  private @Nullable SpanKind innerKind;

  /** With key 0, its spans nest on their thread. */
  public OpenSlice(
      TraceSink sink, long startNanos, ThreadRef thread, long key, @Nullable OpenSlice enclosing) {
    this.sink = sink;
    this.startNanos = startNanos;
    this.thread = thread;
    this.key = key;
    this.gc = enclosing == null ? null : enclosing.gc;
  }

  public final ThreadRef thread() {
    return thread;
  }

  /** The scope inside this slice, if it is part of a collection. */
  public final @Nullable GcScope gc() {
    return gc;
  }

  public final void open(SpanKind kind, String name, Stack stack) {
    publish(new Begin(startNanos, thread, kind, name, key, stack));
  }

  public final void openWait(
      SpanKind kind, String lockClass, Stack stack, ThreadRef owner, Stack ownerStack) {
    publish(
        new WaitBegin(
            startNanos,
            thread,
            kind,
            lockClass,
            key,
            0,
            stack,
            -1,
            EnterReason.NO_WAIT,
            owner,
            ownerStack));
  }

  /** A cycle, pause or phase also becomes the scope of what starts inside this slice. */
  public final void openGc(SpanKind kind, String name, GcScope scope) {
    boolean isPhase = kind == SpanKind.GC_PHASE;
    int level = isPhase ? scope.level() : 0;
    publish(
        new GcBegin(
            startNanos,
            thread,
            kind,
            name,
            key,
            scope.collector(),
            scope.cause(),
            level,
            scope.mode()));
    if (isPhase) {
      gc = scope.insidePhase();
    } else if (kind == SpanKind.GC_CYCLE || kind == SpanKind.GC_PAUSE) {
      gc = scope;
    }
  }

  public final void close(long timeNanos) {
    if (innerKind != null) {
      sink.event(new End(timeNanos, thread, innerKind, "", key, Outcome.UNKNOWN));
    }
    if (outerKind != null) {
      sink.event(new End(timeNanos, thread, outerKind, "", key, Outcome.UNKNOWN));
    }
  }

  private void publish(Opening begin) {
    if (outerKind == null) {
      outerKind = begin.kind();
    } else {
      innerKind = begin.kind();
    }
    sink.event(begin);
  }
}
