package dev.holdup.producer.ftrace;

import dev.holdup.event.ThreadRef;
import dev.holdup.producer.read.OpenSlice;
import dev.holdup.producer.read.TraceSink;
import org.jspecify.annotations.Nullable;

/** An open atrace slice, linked to the one around it. */
final class Slice extends OpenSlice {
  final @Nullable Slice parent;
  boolean isInMonitorWait;

  Slice(TraceSink sink, long startNanos, ThreadRef thread, @Nullable Slice parent) {
    // Spans nest only under the same ids, even if the thread's process has become known since.
    super(
        sink,
        startNanos,
        parent == null || parent.thread().isSameThread(thread) ? thread : parent.thread(),
        0,
        parent);
    this.parent = parent;
    this.isInMonitorWait = parent != null && parent.isInMonitorWait;
  }
}
