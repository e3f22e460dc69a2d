package dev.holdup.topology.rules;

/** When a rule fires, in the rule's unit. */
public record Threshold(boolean enabled, double warning, double critical) {
  public static final double NEVER = Double.POSITIVE_INFINITY;

  /** The least magnitude that fires the rule. */
  public double least() {
    return enabled ? Math.min(warning, critical) : NEVER;
  }
}
