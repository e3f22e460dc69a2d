package dev.holdup.query.fleet;

import static java.util.Objects.requireNonNull;

import dev.holdup.topology.aggregate.SeriesKey;
import dev.holdup.topology.store.SourceView;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Asks for the frames of stack ids, each from a source that has used it. */
public record Stacks(Map<String, List<String>> idsBySource)
    implements Question<Map<String, List<String>>> {
  /** Ids that stand for no stack are left out of the result. */
  public static Map<String, List<String>> lookUp(Fleet fleet, Map<String, String> sourceById) {
    Map<String, List<String>> ids =
        sourceById.keySet().stream()
            .filter(id -> !id.isEmpty() && !id.equals(SeriesKey.OTHER))
            .collect(Collectors.groupingBy(id -> requireNonNull(sourceById.get(id))));
    return ids.isEmpty() ? Map.of() : fleet.ask(new Stacks(ids));
  }

  @Override
  public Sources sources() {
    return new Sources(idsBySource.keySet(), Map.of());
  }

  @Override
  public Map<String, List<String>> answer(Share share) {
    Map<String, List<String>> frames = new TreeMap<>();
    for (SourceView source : share.sources()) {
      idsBySource
          .getOrDefault(source.info().getId(), List.of())
          .forEach(id -> frames.put(id, source.stack(id)));
    }
    return frames;
  }

  @Override
  public Map<String, List<String>> merge(
      Map<String, List<String>> first, Map<String, List<String>> second) {
    first.putAll(second);
    return first;
  }
}
