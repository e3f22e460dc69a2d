package dev.holdup.benchmarks.watch;

import java.util.List;

/** A mean and the variance of that mean. */
record Estimate(double mean, double variance) {
  /** For a confidence of 95%, with twenty or more figures. */
  private static final double STANDARD_ERRORS = 2.1;

  static Estimate of(List<Double> figures) {
    double mean = figures.stream().mapToDouble(figure -> figure).average().orElseThrow();
    double squares = figures.stream().mapToDouble(figure -> Math.pow(figure - mean, 2)).sum();
    return new Estimate(mean, squares / (figures.size() - 1) / figures.size());
  }

  Estimate plus(Estimate other) {
    return new Estimate(mean + other.mean, variance + other.variance);
  }

  Estimate minus(Estimate other) {
    return new Estimate(mean - other.mean, variance + other.variance);
  }

  /** For a difference of natural logarithms. */
  String asPercent() {
    return "%+.2f%% ±%.2f"
        .formatted(100 * Math.expm1(mean), 100 * STANDARD_ERRORS * Math.sqrt(variance));
  }
}
