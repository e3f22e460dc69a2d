package dev.holdup.producer.openj9;

import dev.holdup.producer.read.TraceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Merges the threads' buffers by time. Each thread keeps its recorded order, even where its clock
 * was set back.
 */
final class ThreadMerger {
  /** Past this, the oldest entries leave early. They still count, if a little out of order. */
  private static final long MAX_HELD_BYTES = 128L << 20;

  /** One thread's buffers, the first of which is at its next entry. */
  private static final class Lane {
    final long threadId;
    final Deque<TraceBuffer> buffers = new ArrayDeque<>();
    long nextNanos;

    Lane(long threadId) {
      this.threadId = threadId;
    }
  }

  private final TickClock clock;
  private final Tracepoints tracepoints;
  private final Translator translator;
  private final Map<Long, Lane> lanes = new HashMap<>();
  private final PriorityQueue<Lane> byNextEntry =
      new PriorityQueue<>(
          (a, b) ->
              a.nextNanos != b.nextNanos
                  ? Long.compare(a.nextNanos, b.nextNanos)
                  : Long.compare(b.threadId, a.threadId));
  private long heldBytes;

  ThreadMerger(TickClock clock, Tracepoints tracepoints, Translator translator) {
    this.clock = clock;
    this.tracepoints = tracepoints;
    this.translator = translator;
  }

  void add(TraceBuffer buffer) {
    if (!buffer.advance()) {
      return;
    }
    heldBytes += buffer.heapBytes();
    Lane lane = lanes.computeIfAbsent(buffer.threadId(), Lane::new);
    lane.buffers.add(buffer);
    if (lane.buffers.size() == 1) {
      schedule(lane);
    }
  }

  void translateBefore(long limitNanos) throws TraceException {
    while (!byNextEntry.isEmpty()
        && (byNextEntry.element().nextNanos < limitNanos || heldBytes > MAX_HELD_BYTES)) {
      Lane lane = byNextEntry.remove();
      TraceBuffer buffer = lane.buffers.element();
      translate(lane.nextNanos, buffer);
      if (!buffer.advance()) {
        heldBytes -= lane.buffers.remove().heapBytes();
      }
      if (lane.buffers.isEmpty()) {
        lanes.remove(lane.threadId);
      } else {
        schedule(lane);
      }
    }
  }

  private void translate(long timeNanos, TraceBuffer buffer) throws TraceException {
    if (buffer.isAtFirst()) {
      translator.nameThread(buffer.threadId(), buffer.threadName());
    }
    if (buffer.lostBuffers() > 0) {
      translator.lostBuffers(timeNanos, buffer.threadId(), buffer.lostBuffers());
    } else {
      buffer.resolve(tracepoints);
      translator.accept(timeNanos, buffer);
    }
  }

  private void schedule(Lane lane) {
    lane.nextNanos = clock.epochNanos(lane.buffers.element().ticks());
    byNextEntry.add(lane);
  }
}
