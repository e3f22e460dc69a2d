package dev.holdup.topology.analysis;

import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.rules.Incidents;
import dev.holdup.topology.rules.Thresholds;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.StackStore;

/** Where one lane's analyses put what they find. */
public interface Findings {
  /** The aggregates of the window that holds this time. */
  Digest at(long timeNanos);

  /** Adds to LOST_TIME in each window that the interval covers. */
  void lostTime(LostTo cause, long startNanos, long endNanos);

  boolean isLive();

  StackStore stacks();

  Thresholds thresholds();

  Incidents incidents();

  void count(Counter counter, long amount);
}
