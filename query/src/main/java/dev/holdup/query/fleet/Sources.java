package dev.holdup.query.fleet;

import dev.holdup.topology.store.SourceView;
import dev.holdup.topology.store.StoreReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which sources a query is about.
 *
 * @param ids any of these; empty for all
 * @param labels each of these keys, with any of its values
 */
public record Sources(Set<String> ids, Map<String, Set<String>> labels) {
  public static final Sources ALL = new Sources(Set.of(), Map.of());

  List<SourceView> in(StoreReader store) {
    Stream<SourceView> candidates =
        ids.isEmpty()
            ? store.sources().stream()
            : ids.stream().flatMap(id -> store.source(id).stream());
    return candidates.filter(source -> matches(source.info().getLabels())).toList();
  }

  private boolean matches(Map<String, String> actual) {
    return labels.entrySet().stream()
        .allMatch(label -> label.getValue().contains(actual.getOrDefault(label.getKey(), "")));
  }
}
