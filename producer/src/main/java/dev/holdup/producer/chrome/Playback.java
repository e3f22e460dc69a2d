package dev.holdup.producer.chrome;

import dev.holdup.avro.MarkerType;
import dev.holdup.avro.Outcome;
import dev.holdup.event.Hashes;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.OpenSlice;
import dev.holdup.producer.read.TraceSink;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Publishes sorted items, each span as a begin and, when its time comes, an end. A span that
 * outlasts the one around it gets a key, so that it keeps its length and disturbs no other.
 */
final class Playback {
  private static final int MAX_OPEN_SPANS = 1 << 17;
  private static final int MAX_DEPTH = 128;
  private static final long NEVER = Long.MAX_VALUE;

  /** Far from the small numbers that are the spans' keys. */
  private static final long KEY_OF_NO_BEGIN = Hashes.of("stray end");

  private static final class Span extends OpenSlice {
    final long endNanos;
    final long sequence;
    final @Nullable Span parent;
    final int depth;

    Span(
        TraceSink sink,
        long startNanos,
        long endNanos,
        ThreadRef thread,
        long sequence,
        boolean nests,
        @Nullable Span parent) {
      super(sink, startNanos, thread, nests ? 0 : sequence, parent);
      this.endNanos = endNanos;
      this.sequence = sequence;
      this.parent = nests ? parent : null;
      this.depth = parent == null ? 0 : parent.depth + 1;
    }
  }

  private final ThreadNames threads;
  private final SpanMeanings meanings;
  private final TraceSink sink;
  private final Map<Long, Span> innermost = new HashMap<>();
  private final PriorityQueue<Span> byEnd =
      new PriorityQueue<>(
          (a, b) ->
              a.endNanos != b.endNanos
                  ? Long.compare(a.endNanos, b.endNanos)
                  : Long.compare(b.sequence, a.sequence));
  private long spans;

  Playback(ThreadNames threads, SpanMeanings meanings, TraceSink sink) {
    this.threads = threads;
    this.meanings = meanings;
    this.sink = sink;
  }

  void play(long timeNanos, Item item) {
    closeThrough(timeNanos);
    ThreadRef thread = threads.get(item.processId(), item.threadId());
    switch (item.type()) {
      case INSTANT ->
          sink.event(new Marker(timeNanos, thread, MarkerType.INSTANT, item.name(), "", 0));
      case COUNTER ->
          sink.event(
              new Marker(timeNanos, thread, MarkerType.COUNTER, item.name(), "", item.value()));
      case HEAP_SIZE -> sink.event(new HeapSize(timeNanos, thread, "", item.value(), -1));
      case STRAY_END ->
          // Published so that it is counted with all other stray ends.
          sink.event(new End(timeNanos, thread, item.kind(), "", KEY_OF_NO_BEGIN, Outcome.UNKNOWN));
      default -> begin(timeNanos, thread, item);
    }
  }

  void finish() {
    closeThrough(NEVER - 1);
  }

  private void begin(long timeNanos, ThreadRef thread, Item item) {
    long endNanos = item.value() == Item.UNCLOSED ? NEVER : timeNanos + item.value();
    boolean full = byEnd.size() == MAX_OPEN_SPANS;
    Span parent = item.type() == ItemType.SPAN ? innermost.get(thread.key()) : null;
    boolean nests =
        item.type() == ItemType.SPAN
            && !full
            && (parent == null || (endNanos <= parent.endNanos && parent.depth + 1 < MAX_DEPTH));
    if (item.type() == ItemType.SPAN && !nests) {
      sink.count("unnestedSpans", 1);
    }
    Span span = new Span(sink, timeNanos, endNanos, thread, ++spans, nests, parent);
    meanings.open(span, item);
    if (nests) {
      innermost.put(thread.key(), span);
      byEnd.add(span);
    } else if (endNanos != NEVER && full) {
      sink.count("earlyEnds", 1);
      span.close(endNanos);
    } else if (endNanos != NEVER) {
      byEnd.add(span);
    }
  }

  private void closeThrough(long timeNanos) {
    while (!byEnd.isEmpty() && byEnd.element().endNanos <= timeNanos) {
      Span span = byEnd.remove();
      span.close(span.endNanos);
      if (span.parent == null) {
        innermost.remove(span.thread().key(), span);
      } else {
        innermost.put(span.thread().key(), span.parent);
      }
    }
  }
}
