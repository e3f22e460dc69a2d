package dev.holdup.topology.aggregate;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The series of one table. Past the cap, a new key's values go to an "other" row, so totals stay
 * exact.
 */
class Rows {
  final Table table;
  final int cap;

  /** In order of arrival, which is also the order in memory, and so the quickest to walk. */
  Map<SeriesKey, Series> series = new LinkedHashMap<>();

  private boolean @Nullable [] kept;

  Rows(Table table, int cap) {
    this.table = table;
    this.cap = cap;
  }

  /** Takes over the array. */
  Series get(String[] dimensions) {
    return get(new SeriesKey(dimensions), null);
  }

  /** {@code spare}, if given, becomes the row when there is none yet. */
  Series get(SeriesKey key, @Nullable Series spare) {
    Series found = series.get(key);
    if (found != null) {
      return found;
    }
    return create(series.size() < cap ? key : other(key), spare);
  }

  final Series create(SeriesKey key, @Nullable Series spare) {
    Series created = spare != null ? spare : new Series(table);
    return Objects.requireNonNullElse(series.putIfAbsent(key, created), created);
  }

  private SeriesKey other(SeriesKey key) {
    if (kept == null) {
      kept = table.keptWhenFolded();
    }
    // Kept dimensions have few values in any real trace, but a level is any int: the second cap
    // bounds that.
    boolean keepNumbers = series.size() < 2 * cap;
    String[] values = key.values.clone();
    for (int i = 0; i < values.length; i++) {
      if (!kept[i]) {
        values[i] = SeriesKey.OTHER;
      } else if (!keepNumbers && !Character.isLetter(values[i].charAt(0))) {
        values[i] = "-1";
      }
    }
    return new SeriesKey(values);
  }
}
