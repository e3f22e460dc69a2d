package dev.holdup.query.lists;

import dev.holdup.event.Stack;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.Opening;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Sources;
import dev.holdup.topology.store.SourceView;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Begins that have no end yet, the oldest first. */
public record OpenSpanList(Sources sources, Range range, Set<String> kinds, Slice slice)
    implements Listing<OpenSpanList.OpenSpan> {
  /**
   * {@code openNanos} runs up to the source's latest event. In a source that has ended, the end
   * will never come.
   */
  public record OpenSpan(
      String source,
      boolean sourceEnded,
      String kind,
      String name,
      String thread,
      String since,
      long openNanos,
      List<String> stack) {}

  @Override
  public Comparator<OpenSpan> order() {
    return Comparator.comparingLong(OpenSpan::openNanos)
        .reversed()
        .thenComparing(OpenSpan::source)
        .thenComparing(OpenSpan::thread)
        .thenComparing(OpenSpan::name);
  }

  @Override
  public List<OpenSpan> itemsOf(SourceView source) {
    long nowNanos = source.toNanos();
    return source.openPairs().stream()
        .filter(
            begin ->
                begin.timeNanos() < range.toNanos()
                    && (kinds.isEmpty() || kinds.contains(begin.kind().name())))
        .map(
            begin ->
                new OpenSpan(
                    source.info().getId(),
                    source.hasEnded(),
                    begin.kind().name(),
                    begin.name(),
                    begin.thread().displayName(),
                    Json.time(begin.timeNanos()),
                    nowNanos - begin.timeNanos(),
                    stackOf(begin).frames()))
        .toList();
  }

  private static Stack stackOf(Opening begin) {
    return begin instanceof WaitBegin wait
        ? wait.stack()
        : begin instanceof Begin call ? call.stack() : Stack.EMPTY;
  }
}
