package dev.holdup.query.report;

import dev.holdup.topology.store.Counter;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the counters in a source's {@code quality} mean. */
public final class Meanings {
  private static final Map<String, String> OF_THE_JOB =
      Stream.of(Counter.values()).collect(Collectors.toMap(Counter::label, Counter::meaning));

  private Meanings() {}

  /** Empty for a counter that a reader has added. */
  public static String of(String counter) {
    return OF_THE_JOB.getOrDefault(counter, "");
  }
}
