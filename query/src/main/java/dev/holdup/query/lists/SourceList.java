package dev.holdup.query.lists;

import dev.holdup.avro.store.StoredSource;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Sources;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.SeriesKey;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.analysis.LostTo;
import dev.holdup.topology.store.SourceView;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The sources, ranked by the time that their threads lost. */
public record SourceList(Sources sources, Range range, Slice slice)
    implements Listing<SourceList.Source> {
  /**
   * {@code lostNanos} is the sum of the four after it. A wait counts once for each waiter, a pause
   * once.
   */
  public record Source(
      String id,
      String name,
      String format,
      Map<String, String> labels,
      String from,
      String to,
      boolean wallClock,
      boolean live,
      boolean ended,
      long events,
      BigInteger lostNanos,
      long lockNanos,
      long gcPauseNanos,
      long gcStallNanos,
      long safepointNanos) {}

  @Override
  public Comparator<Source> order() {
    return Comparator.comparing(Source::lostNanos).reversed().thenComparing(Source::id);
  }

  @Override
  public List<Source> itemsOf(SourceView source) {
    Digest digest = range.sum(source, Set.of(Table.LOST_TIME));
    Map<SeriesKey, Long> lost = new HashMap<>();
    digest.rows(Table.LOST_TIME).forEach((cause, series) -> lost.put(cause, series.total()));
    StoredSource info = source.info();
    return List.of(
        new Source(
            info.getId(),
            info.getName(),
            info.getFormat(),
            new TreeMap<>(info.getLabels()),
            Json.time(source.fromNanos()),
            Json.time(source.toNanos()),
            info.getWallClock(),
            info.getLive(),
            source.hasEnded(),
            info.getEvents().stream().mapToLong(Long::longValue).sum(),
            lost.values().stream()
                .map(BigInteger::valueOf)
                .reduce(BigInteger.ZERO, BigInteger::add),
            lost.getOrDefault(LostTo.LOCKS.key(), 0L),
            lost.getOrDefault(LostTo.GC_PAUSES.key(), 0L),
            lost.getOrDefault(LostTo.GC_STALLS.key(), 0L),
            lost.getOrDefault(LostTo.SAFEPOINTS.key(), 0L)));
  }
}
