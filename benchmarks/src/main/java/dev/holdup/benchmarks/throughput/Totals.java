package dev.holdup.benchmarks.throughput;

import dev.holdup.avro.SpanKind;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The count and the total duration of spans, by kind. */
public record Totals(Map<SpanKind, List<Long>> byKind) {
  public Totals() {
    this(new EnumMap<>(SpanKind.class));
  }

  public void add(SpanKind kind, long count, long nanos) {
    byKind.merge(
        kind, List.of(count, nanos), (a, b) -> List.of(a.get(0) + b.get(0), a.get(1) + b.get(1)));
  }
}
