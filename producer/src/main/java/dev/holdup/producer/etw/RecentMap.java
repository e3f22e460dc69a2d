package dev.holdup.producer.etw;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a translation remembers between events. Past the bound, the oldest entry is forgotten. */
final class RecentMap<V> {
  private static final int MAX_ENTRIES = 100_000;

  private final Map<Long, V> entries = new LinkedHashMap<>();
  private final Problems problems;

  RecentMap(Problems problems) {
    this.problems = problems;
  }

  @Nullable V get(long key) {
    return entries.get(key);
  }

  void put(long key, V value) {
    entries.put(key, value);
    if (entries.size() > MAX_ENTRIES) {
      entries.remove(entries.keySet().iterator().next());
      problems.count("forgottenState", 1);
    }
  }

  @Nullable V remove(long key) {
    return entries.remove(key);
  }

  void clear() {
    entries.clear();
  }
}
