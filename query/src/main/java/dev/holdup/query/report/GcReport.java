package dev.holdup.query.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.topology.aggregate.Series;
import dev.holdup.topology.aggregate.Table;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The collector's work. Rows of different kinds, levels or modes overlap, and must never be added.
 *
 * @param concurrentNanos in top-level concurrent phases, during which the application ran
 * @param collectors cycles, pauses and stalls, by collector and cause
 */
public record GcReport(
    long collections,
    long pauses,
    long pauseNanos,
    long maxPauseNanos,
    long concurrentNanos,
    long stallNanos,
    List<Work> collectors,
    List<Phase> phases,
    List<Safepoint> safepoints) {

  public record Work(
      String kind, String collector, String cause, String mode, @JsonUnwrapped Timing timing) {}

  public record Phase(
      String collector, String name, int level, String mode, @JsonUnwrapped Timing timing) {}

  public record Safepoint(String name, @JsonUnwrapped Timing timing) {}

  static GcReport of(Totals totals) {
    Map<SpanKind, Series> kinds = new EnumMap<>(SpanKind.class);
    totals
        .by(Table.GC, "kind")
        .forEach(row -> kinds.put(SpanKind.valueOf(row.get("kind")), row.series()));
    Series none = new Series(Table.GC);
    Series pauses = kinds.getOrDefault(SpanKind.GC_PAUSE, none);
    List<Totals.Row> phases =
        totals.by(Table.GC, "kind", "collector", "name", "level", "mode").stream()
            .filter(row -> row.is("kind", SpanKind.GC_PHASE))
            .toList();
    return new GcReport(
        kinds.getOrDefault(SpanKind.GC_CYCLE, none).count(),
        pauses.count(),
        pauses.total(),
        pauses.max(),
        phases.stream()
            .filter(row -> row.is("mode", GcMode.CONCURRENT) && row.number("level") == 0)
            .mapToLong(row -> row.series().total())
            .sum(),
        kinds.getOrDefault(SpanKind.GC_STALL, none).total(),
        totals
            .cut(
                "gc.collectors",
                totals.by(Table.GC, "kind", "collector", "cause", "mode").stream()
                    .filter(
                        row ->
                            !row.is("kind", SpanKind.GC_PHASE)
                                && !row.is("kind", SpanKind.SAFEPOINT)))
            .map(
                row ->
                    new Work(
                        row.get("kind"),
                        row.get("collector"),
                        row.get("cause"),
                        row.get("mode"),
                        Timing.of(row.series())))
            .toList(),
        totals
            .cut("gc.phases", phases.stream())
            .map(
                row ->
                    new Phase(
                        row.get("collector"),
                        row.get("name"),
                        row.number("level"),
                        row.get("mode"),
                        Timing.of(row.series())))
            .toList(),
        totals
            .cut(
                "gc.safepoints",
                totals.by(Table.GC, "kind", "name").stream()
                    .filter(row -> row.is("kind", SpanKind.SAFEPOINT)))
            .map(row -> new Safepoint(row.get("name"), Timing.of(row.series())))
            .toList());
  }
}
