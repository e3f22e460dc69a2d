package dev.holdup.query.lists;

import dev.holdup.alert.AlertDocument;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.fleet.Top;
import dev.holdup.query.report.AlertGroup;
import dev.holdup.topology.store.SourceView;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Incidents that were open at some time in the range.
 *
 * @param wanted for any of {@link #FIELDS}, the values that it may have
 * @param latestFirst otherwise the most urgent come first
 */
public record AlertList(
    Sources sources, Range range, Map<String, Set<String>> wanted, boolean latestFirst, Slice slice)
    implements Listing<AlertDocument> {
  public static final Map<String, Function<AlertDocument, String>> FIELDS =
      Map.of(
          "id",
          AlertDocument::id,
          "rule",
          AlertDocument::rule,
          "state",
          AlertDocument::state,
          "severity",
          AlertDocument::severity,
          "groupKey",
          AlertDocument::groupKey);

  @Override
  public Comparator<AlertDocument> order() {
    return latestFirst
        ? Comparator.comparing((AlertDocument alert) -> Instant.parse(alert.lastAt()))
            .reversed()
            .thenComparing(AlertGroup.MOST_URGENT_FIRST)
        : AlertGroup.MOST_URGENT_FIRST;
  }

  /** An incident can outlast its source's data, as when the source has fallen silent. */
  @Override
  public Top<AlertDocument> answer(Share share) {
    return Top.of(share.sources().stream().map(this::itemsOf), order(), slice.end());
  }

  @Override
  public List<AlertDocument> itemsOf(SourceView source) {
    return source.incidents().stream()
        .filter(range::overlaps)
        .map(AlertDocument::of)
        .filter(
            alert ->
                FIELDS.entrySet().stream()
                    .allMatch(
                        field -> {
                          Set<String> values = wanted.get(field.getKey());
                          return values == null || values.contains(field.getValue().apply(alert));
                        }))
        .toList();
  }
}
