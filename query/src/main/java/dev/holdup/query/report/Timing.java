package dev.holdup.query.report;

import dev.holdup.topology.aggregate.Series;

/** Count, sum and quantiles of some durations. Quantiles are within 1%. */
public record Timing(long count, long totalNanos, long maxNanos, long p50Nanos, long p99Nanos) {
  static Timing of(Series series) {
    return new Timing(
        series.count(), series.total(), series.max(), series.quantile(0.5), series.quantile(0.99));
  }
}
