package dev.holdup.benchmarks.throughput;

import java.nio.file.Path;

/** A job that turns an input into spans and totals, exactly once. */
public interface Contender {
  /**
   * @param seconds from the first record received to the commit that includes the last
   * @param totals as the job's own state has them
   */
  record Result(double seconds, Totals totals) {}

  String name();

  /** Starts with no state, under an id that no run has had. */
  Result run(Input input, String runId, Path folder) throws Exception;
}
