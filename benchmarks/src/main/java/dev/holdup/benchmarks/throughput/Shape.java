package dev.holdup.benchmarks.throughput;

import java.util.List;

/**
 * An input for the comparison. Every source has 32 threads.
 *
 * @param batchEvents how many events a source collects before it publishes; batches hold at most
 *     4,000
 */
public record Shape(
    String name,
    int sources,
    int eventsPerWindow,
    int windows,
    int batchEvents,
    int names,
    int stackFrames) {
  private static final int FULL = Integer.MAX_VALUE;

  /** The first three are those with a target of their own. */
  public static final List<Shape> ALL =
      List.of(
          new Shape("dense", 20, 200_000, 10, FULL, 200, 16),
          new Shape("sparse", 20, 2_000, 300, FULL, 200, 16),
          new Shape("batch-1", 20, 50_000, 3, 1, 200, 16),
          new Shape("batch-50", 20, 100_000, 3, 50, 200, 16),
          new Shape("one-hot-source", 1, 2_000_000, 3, FULL, 200, 16),
          new Shape("1000-sources", 1000, 500, 8, 500, 200, 16),
          new Shape("10-names", 20, 100_000, 3, FULL, 10, 16),
          new Shape("100000-names", 20, 100_000, 3, FULL, 100_000, 16),
          new Shape("deep-stacks", 20, 100_000, 3, FULL, 200, 128));

  /** Like "dense", for sources that keep up with the clock. */
  public static Shape live(int sources, int eventsPerSecondEach) {
    return new Shape("live", sources, eventsPerSecondEach * 10, 1, FULL, 200, 16);
  }

  public long events() {
    return (long) sources * eventsPerWindow * windows;
  }

  /** Changes the number of windows. Only what is less than one window gets sparser. */
  Shape scaled(double factor) {
    double length = windows * factor;
    int turns = (int) Math.ceil(eventsPerWindow * Math.min(1, length) / Input.TURN_EVENTS);
    return new Shape(
        name,
        sources,
        turns * Input.TURN_EVENTS,
        (int) Math.ceil(length),
        batchEvents,
        names,
        stackFrames);
  }
}
