package dev.holdup.producer.openj9;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The VM writes each of the collector's main events on its thread, and microseconds later again in
 * the shared buffer. Either copy may have been overwritten, so whichever comes first is the one
 * that counts.
 */
final class SharedBufferCopies {
  private static final long COPY_DELAY_NANOS = 1_000_000;

  private record Unpaired(long timeNanos, boolean shared) {}

  private final Map<Tracepoint, Unpaired> unpaired = new HashMap<>();
  private @Nullable Tracepoint latest;

  boolean isSecondCopy(long timeNanos, Hit hit) {
    Tracepoint point = hit.tracepoint();
    boolean shared = hit.threadId() == Hit.SHARED_BUFFER;
    Unpaired first = unpaired.put(point, new Unpaired(timeNanos, shared));
    // A thread that loses its processor between the two writes does nothing else meanwhile.
    boolean delayed = shared && point.equals(latest);
    if (point.builtIn.gcSpan() != null) {
      latest = point;
    }
    if (first == null
        || first.shared() == shared
        || (!delayed && Math.abs(timeNanos - first.timeNanos()) > COPY_DELAY_NANOS)) {
      return false;
    }
    unpaired.remove(point);
    return true;
  }
}
