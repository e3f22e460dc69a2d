package dev.holdup.producer.jfr;

import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.GcInterval;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Puts events in order of their ends, parts before their whole. The JVM writes each thread's buffer
 * when it is full, so disorder is mostly local, and a bounded window removes nearly all of it.
 */
final class EventSorter {
  private static final int MAX_EVENTS = 1 << 18;
  private static final int KEPT_EVENTS = MAX_EVENTS / 4;

  private final List<TraceEvent> events = new ArrayList<>();
  private final Consumer<TraceEvent> out;

  EventSorter(Consumer<TraceEvent> out) {
    this.out = out;
  }

  void add(TraceEvent event) {
    events.add(event);
  }

  /** Emits the older events if the window is full. */
  void makeRoom() {
    if (events.size() >= MAX_EVENTS) {
      emit(events.size() - KEPT_EVENTS);
    }
  }

  void drain() {
    emit(events.size());
  }

  private void emit(int count) {
    events.sort(EventSorter::compare);
    List<TraceEvent> oldest = events.subList(0, count);
    oldest.forEach(out);
    oldest.clear();
  }

  private static int compare(TraceEvent a, TraceEvent b) {
    int byTime = Long.compare(a.timeNanos(), b.timeNanos());
    return byTime != 0 ? byTime : Integer.compare(rank(a), rank(b));
  }

  private static int rank(TraceEvent event) {
    if (event instanceof GcInterval interval) {
      return switch (interval.kind()) {
        case SAFEPOINT -> 3;
        case GC_CYCLE -> 2;
        case GC_PAUSE -> 1;
        default -> -interval.level();
      };
    }
    return event instanceof Compilation ? 1 : 0;
  }
}
