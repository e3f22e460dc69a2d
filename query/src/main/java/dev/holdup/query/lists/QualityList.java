package dev.holdup.query.lists;

import static java.util.Objects.requireNonNull;

import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.fleet.Top;
import dev.holdup.query.report.Meanings;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.store.SourceView;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What each source lost, could not show, or had capped, over its whole life; damaged sources first.
 */
public record QualityList(Sources sources, Range range, Slice slice)
    implements Listing<QualityList.Quality> {
  public record Count(String name, long count, String meaning) {}

  public record Quality(
      String source,
      String name,
      String format,
      boolean wallClock,
      List<Count> counters,
      Map<String, String> thresholds,
      List<String> blindSpots,
      List<String> damage) {}

  @Override
  public Comparator<Quality> order() {
    return Comparator.comparing((Quality quality) -> quality.damage().isEmpty())
        .thenComparing(Quality::name)
        .thenComparing(Quality::source);
  }

  /** Counting folded rows means reading every table, so the ranking is done without them. */
  @Override
  public Top<Quality> answer(Share share) {
    Map<String, SourceView> views = new HashMap<>();
    share.sources().forEach(source -> views.put(source.info().getId(), source));
    Top<Quality> top = Listing.super.answer(share);
    return new Top<>(
        top.first().stream()
            .map(quality -> requireNonNull(views.get(quality.source())))
            .map(source -> of(source, source.lifetime(EnumSet.allOf(Table.class))))
            .toList(),
        top.total());
  }

  @Override
  public List<Quality> itemsOf(SourceView source) {
    return List.of(of(source, new Digest(0)));
  }

  private static Quality of(SourceView source, Digest totals) {
    return new Quality(
        source.info().getId(),
        source.info().getName(),
        source.info().getFormat(),
        source.info().getWallClock(),
        source.quality(totals).entrySet().stream()
            .map(
                counter ->
                    new Count(counter.getKey(), counter.getValue(), Meanings.of(counter.getKey())))
            .toList(),
        source.settings(),
        source.blindSpots(),
        source.damage());
  }
}
