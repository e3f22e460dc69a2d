package dev.holdup.topology.rules;

import java.util.stream.Stream;

/** The thresholds in force for one source. */
public final class Thresholds {
  private final Threshold[] byRule;
  private final double[] least;
  private final double shortestExplainingPauseNanos;

  Thresholds(Threshold[] byRule) {
    this.byRule = byRule;
    this.least = Stream.of(byRule).mapToDouble(Threshold::least).toArray();
    this.shortestExplainingPauseNanos =
        Stream.of(Rule.values())
            .filter(Rule::isExplainable)
            .mapToDouble(rule -> least[rule.ordinal()] / 2)
            .min()
            .orElseThrow();
  }

  public Threshold of(Rule rule) {
    return byRule[rule.ordinal()];
  }

  public boolean fires(Rule rule, long magnitude) {
    return (double) magnitude >= least[rule.ordinal()];
  }

  /** Whether a pause this long could cover most of a wait that fires a rule. */
  public boolean canExplain(long pauseNanos) {
    return (double) pauseNanos >= shortestExplainingPauseNanos;
  }
}
