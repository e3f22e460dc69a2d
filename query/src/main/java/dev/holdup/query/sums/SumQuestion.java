package dev.holdup.query.sums;

import dev.holdup.query.fleet.Extent;
import dev.holdup.query.fleet.Question;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.fleet.Steps;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.SeriesKey;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.store.SourceView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sums a selection by group.
 *
 * @param trend if given, only its groups are summed, and each step on its own
 */
public record SumQuestion(Selection selection, @Nullable Trend trend)
    implements Question<SumQuestion.Answer> {
  public record Trend(Steps steps, Set<List<String>> groups) {}

  /** {@code stepNanos} is the step's start, or 0 without a trend. */
  public record Group(List<String> key, long stepNanos, Sum sum) {}

  public record Answer(List<Group> groups, Extent extent) {
    /** Values that count under "(other)", because a store or this query had too many rows. */
    long foldedValues() {
      return groups.stream()
          .filter(group -> group.key().contains(SeriesKey.OTHER))
          .mapToLong(group -> group.sum().count)
          .sum();
    }
  }

  private record Cell(List<String> key, long stepNanos) {}

  @Override
  public Sources sources() {
    return selection.sources();
  }

  @Override
  public Answer answer(Share share) {
    Cells cells = new Cells();
    Table table = selection.table();
    Extent extent = Extent.NONE;
    for (SourceView source : share.sources()) {
      extent = extent.plus(Extent.of(source, selection.range()));
      String id = source.info().getId();
      Function<String[], @Nullable List<String>> grouper = selection.grouper(source);
      for (Range range : trend == null ? List.of(selection.range()) : trend.steps().of(source)) {
        long stepNanos = trend == null ? 0 : range.fromNanos();
        range.read(
            source,
            Set.of(table),
            (unused, dimensions) -> {
              List<String> group = grouper.apply(dimensions);
              return group == null || (trend != null && !trend.groups().contains(group))
                  ? null
                  : cells
                      .at(group, stepNanos, id)
                      .rowOf(id, trend == null || table.examples() == Table.Examples.LATEST);
            });
      }
    }
    return cells.answer(extent);
  }

  @Override
  public Answer merge(Answer first, Answer second) {
    Cells cells = new Cells();
    for (Answer part : List.of(first, second)) {

      part.groups()
          .forEach(
              group ->
                  cells.at(group.key(), group.stepNanos(), group.sum().source).add(group.sum()));
    }
    return cells.answer(first.extent().plus(second.extent()));
  }

  private final class Cells {
    private final Map<Cell, Sum> sums = new HashMap<>();
    private final Table table = selection.table();

    /** A trend needs no cap of its own: its groups and steps are bounded. */
    Sum at(List<String> key, long stepNanos, String source) {
      Cell cell = new Cell(key, stepNanos);
      if (trend == null && sums.size() >= Digest.QUERY_ROWS && !sums.containsKey(cell)) {
        cell = new Cell(selection.folded(key), stepNanos);
      }
      return sums.computeIfAbsent(cell, unused -> new Sum(table, source));
    }

    Answer answer(Extent extent) {
      return new Answer(
          sums.entrySet().stream()
              .map(
                  cell ->
                      new Group(cell.getKey().key(), cell.getKey().stepNanos(), cell.getValue()))
              .toList(),
          extent);
    }
  }
}
