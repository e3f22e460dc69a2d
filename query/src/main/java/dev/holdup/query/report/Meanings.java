package dev.holdup.query.report;

import dev.holdup.topology.store.Counter;
import java.util.Locale;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the counters in a source's {@code quality} mean. */
public final class Meanings {
  private static final Map<String, String> OF_THE_JOB =
      Stream.of(Counter.values()).collect(Collectors.toMap(Counter::label, Counter::meaning));
  private static final ResourceBundle OF_PRODUCERS =
      ResourceBundle.getBundle("dev.holdup.query.report.counters", Locale.ROOT);

  private Meanings() {}

  /** Empty for a counter of a producer that is not Holdup's. */
  public static String of(String counter) {
    return OF_THE_JOB.getOrDefault(
        counter, OF_PRODUCERS.containsKey(counter) ? OF_PRODUCERS.getString(counter) : "");
  }
}
