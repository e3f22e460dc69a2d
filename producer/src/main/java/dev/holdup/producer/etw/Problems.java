package dev.holdup.producer.etw;

import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Tallies what was left out or could not be read, and tells the sink once, at the end. */
final class Problems {
  private static final int MAX_DESCRIBED = 10;
  private static final long MAX_STATE_CHARS = 6_400_000;

  private final Map<String, long[]> counters = new TreeMap<>();
  private final List<String> damage = new ArrayList<>();

  void count(String counter, long amount) {
    counters.computeIfAbsent(counter, unused -> new long[1])[0] += amount;
  }

  /** Counts a part of the file that cannot be read. Only the first few are described. */
  void damage(String counter, String sentence) {
    count(counter, 1);
    if (damage.size() < MAX_DESCRIBED) {
      damage.add(sentence);
    }
  }

  /** For what a translation remembers between events: about 100,000 small values. */
  <V> RecentValues<V> boundedState() {
    return new RecentValues<>(MAX_STATE_CHARS, value -> 0, () -> count("forgottenState", 1));
  }

  Optional<String> firstDamage() {
    return damage.stream().findFirst();
  }

  void reportTo(TraceSink sink) {
    counters.forEach((counter, amount) -> sink.count(counter, amount[0]));
    damage.forEach(sink::damage);
  }
}
