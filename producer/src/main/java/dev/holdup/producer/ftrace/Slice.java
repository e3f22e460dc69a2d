package dev.holdup.producer.ftrace;

import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.Opening;
import dev.holdup.producer.read.GcScope;
import dev.holdup.producer.read.TraceSink;
import org.jspecify.annotations.Nullable;

/**
 * An open atrace slice, and the spans that it stands for: usually one, but it can be none or two.
 */
final class Slice {
  final ThreadRef thread;
  final @Nullable Slice parent;

  /** The scope inside this slice, if it is part of a collection. */
  @Nullable GcScope gc;

  boolean isInMonitorWait;

  private @Nullable SpanKind outerKind;
  private @Nullable SpanKind innerKind;

  Slice(ThreadRef thread, @Nullable Slice parent) {
    this.thread = thread;
    this.parent = parent;
    if (parent != null) {
      gc = parent.gc;
      isInMonitorWait = parent.isInMonitorWait;
    }
  }

  /** Slices nest only under the same ids, even if the thread's process has become known since. */
  ThreadRef sameThreadAs(ThreadRef current) {
    return thread.isSameThread(current) ? current : thread;
  }

  void open(Opening begin, TraceSink sink) {
    if (outerKind == null) {
      outerKind = begin.kind();
    } else {
      innerKind = begin.kind();
    }
    sink.event(begin);
  }

  void close(long timeNanos, TraceSink sink) {
    if (innerKind != null) {
      sink.event(new End(timeNanos, thread, innerKind, "", 0, Outcome.UNKNOWN));
    }
    if (outerKind != null) {
      sink.event(new End(timeNanos, thread, outerKind, "", 0, Outcome.UNKNOWN));
    }
  }
}
