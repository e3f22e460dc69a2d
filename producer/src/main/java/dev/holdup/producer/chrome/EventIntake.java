package dev.holdup.producer.chrome;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.Hashes;
import dev.holdup.producer.read.Clocks;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps what matters of each event, in file order, and learns what holds for the whole file. */
final class EventIntake {

  private static final String EXPORT = "holdup,";
  private static final Map<String, SpanKind> EXPORTED_KINDS =
      Arrays.stream(SpanKind.values())
          .collect(Collectors.toMap(kind -> EXPORT + kind.name(), kind -> kind));

  private final Timeline timeline;
  private final ThreadNames threads;
  private final TraceSink sink;
  private long earliestNanos = Long.MAX_VALUE;
  private long clockOffsetNanos = JsonEvent.ABSENT;
  private boolean hasTimelineCollections;
  private boolean isExport;

  EventIntake(Timeline timeline, ThreadNames threads, TraceSink sink) {
    this.timeline = timeline;
    this.threads = threads;
    this.sink = sink;
  }

  void wallClock(long offsetNanos) {
    clockOffsetNanos = offsetNanos;
  }

  /** Tells the sink when the events start; false if there is none. */
  boolean announce() {
    if (earliestNanos == Long.MAX_VALUE) {
      return false;
    }
    if (clockOffsetNanos != JsonEvent.ABSENT) {
      sink.wallClock(clockOffsetNanos);
    } else if (Clocks.isEpochTime(earliestNanos)) {
      sink.wallClock(0);
    }
    sink.covers(earliestNanos);
    return true;
  }

  SpanMeanings meanings() {
    return isExport ? new ExportedSpans() : new V8Spans(hasTimelineCollections, sink);
  }

  /** Returns what is wrong with the event, or "". */
  String add(JsonEvent event) throws IOException {
    if (event.isEmpty) {
      return "";
    }
    if (event.phase == 'M') {
      if (event.name.equals("thread_name")) {
        threads.name(event.processId, event.threadId, event.nameArgument);
      }
      return "";
    }
    if (event.phase == 0) {
      return "\"ph\" is missing or not one character";
    }
    ItemType type = typeOf(event.phase);
    if (type == null) {
      sink.count("ignoredEvents", 1);
      return "";
    }
    if (event.timeNanos == JsonEvent.ABSENT) {
      return "\"ts\" is missing or not a time in microseconds";
    }
    earliestNanos = Math.min(earliestNanos, event.timeNanos);
    if (!event.threadWord.isEmpty()) {
      threads.nameIfUnnamed(event.processId, event.threadId, event.threadWord);
    }
    if (type == ItemType.COUNTER) {
      addReadings(event);
    } else {
      addTimed(event, type);
    }
    return "";
  }

  private void addTimed(JsonEvent event, ItemType type) throws IOException {
    SpanKind exported =
        event.category.startsWith(EXPORT) ? EXPORTED_KINDS.get(event.category) : null;
    isExport |= exported != null;
    boolean isCollection = V8Spans.isTimelineCollection(event.name);
    hasTimelineCollections |= isCollection;
    String detail = exported != null ? event.stackArgument : isCollection ? event.typeArgument : "";
    // Chrome writes a span that was still open with no duration, and Perfetto with -1.
    boolean closed = event.durationNanos >= 0 && event.durationNanos < Item.UNCLOSED;
    Item item =
        new Item(
            type,
            event.processId,
            event.threadId,
            exported == null ? SpanKind.CALL : exported,
            event.name,
            track(event, type),
            closed ? event.durationNanos : Item.UNCLOSED,
            detail);
    timeline.add(event.timeNanos, item);
    Long before = event.numericArguments.get("usedHeapSizeBefore");
    if (before != null) {
      timeline.add(event.timeNanos, item.as(ItemType.HEAP_SIZE, before));
    }
    Long after = event.numericArguments.get("usedHeapSizeAfter");
    if (after != null) {
      long endNanos = event.timeNanos + (type == ItemType.SPAN && closed ? event.durationNanos : 0);
      timeline.add(endNanos, item.as(ItemType.HEAP_SIZE, after));
    }
  }

  private void addReadings(JsonEvent event) throws IOException {
    if (event.numericArguments.isEmpty()) {
      sink.count("ignoredEvents", 1);
    } else if (event.omittedArguments > 0) {
      sink.count("omittedReadings", event.omittedArguments);
    }
    for (Map.Entry<String, Long> reading : event.numericArguments.entrySet()) {
      String series = reading.getKey();
      String name = series.equals("value") ? event.name : event.name + "." + series;
      timeline.add(
          event.timeNanos,
          new Item(
              ItemType.COUNTER,
              event.processId,
              event.threadId,
              SpanKind.CALL,
              name,
              0,
              reading.getValue(),
              ""));
    }
  }

  private static long track(JsonEvent event, ItemType type) {
    return switch (type) {
      case BEGIN, END -> Hashes.combine(event.processId, event.threadId);
      case ASYNC_BEGIN, ASYNC_END ->
          // Node gives every console.time the same id, so the name is part of the key.
          Hashes.combine(
              Hashes.of(String.join("\0", event.category, event.scope, event.id, event.name)),
              event.idIsLocal ? event.processId : -1);
      default -> 0;
    };
  }

  private static @Nullable ItemType typeOf(char phase) {
    return switch (phase) {
      case 'B' -> ItemType.BEGIN;
      case 'E' -> ItemType.END;
      case 'X' -> ItemType.SPAN;
      case 'b', 'S' -> ItemType.ASYNC_BEGIN;
      case 'e', 'F' -> ItemType.ASYNC_END;
      case 'i', 'I', 'R', 'n' -> ItemType.INSTANT;
      case 'C' -> ItemType.COUNTER;
      default -> null;
    };
  }
}
