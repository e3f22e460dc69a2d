package dev.holdup.event;

import dev.holdup.avro.SpanKind;

/** A span as the spans topic has it. {@code depth} is -1 for a pair that was matched by key. */
public record FinishedSpan(
    long endNanos,
    ThreadRef thread,
    long durationNanos,
    SpanKind kind,
    String name,
    Stack stack,
    int depth,
    long childNanos) {
  public long startNanos() {
    return endNanos - durationNanos;
  }

  public long selfNanos() {
    return durationNanos - childNanos;
  }
}
