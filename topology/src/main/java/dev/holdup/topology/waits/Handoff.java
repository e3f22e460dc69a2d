package dev.holdup.topology.waits;

import dev.holdup.avro.store.HandoffType;
import dev.holdup.event.ThreadRef;
import org.jspecify.annotations.Nullable;

/** One piece of evidence about who held a lock. */
final class Handoff {
  final long timeNanos;
  final long lock;
  final HandoffType type;

  /** Who acquired the lock, released it, or was seen to hold it. */
  final Holder holder;

  /** For an acquisition: who released the lock last, where the tracer says so. */
  final ThreadRef previousOwner;

  /** The entry before this one for the same lock, while the log has it. */
  @Nullable Handoff earlier;

  @Nullable Handoff later;

  Handoff(long timeNanos, long lock, HandoffType type, Holder holder, ThreadRef previousOwner) {
    this.timeNanos = timeNanos;
    this.lock = lock;
    this.type = type;
    this.holder = holder;
    this.previousOwner = previousOwner;
  }
}
