package dev.holdup.topology.aggregate;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values of a table's dimensions. */
public final class SeriesKey implements Comparable<SeriesKey> {
  /** Stands for all the values that did not fit. */
  public static final String OTHER = "(other)";

  /** Stands for the number in the names of a pool's threads. */
  public static final String POOL_NUMBER = "{n}";

  final String[] values;
  private final int hash;

  /** Takes over the array. */
  public SeriesKey(String... values) {
    this.values = values;
    int combined = 0;
    for (String value : values) {
      combined = (combined + value.hashCode()) * 0x9E3779B1;
    }
    this.hash = combined;
  }

  public String get(int dimension) {
    return values[dimension];
  }

  public List<String> values() {
    return List.of(values);
  }

  /** Whether a cap has cost this row some of its detail. */
  public boolean isFolded() {
    return Stream.of(values).anyMatch(value -> value.equals(OTHER) || value.contains(POOL_NUMBER));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof SeriesKey that)
        || hash != that.hash
        || values.length != that.values.length) {
      return false;
    }
    for (int i = 0; i < values.length; i++) {
      if (!values[i].equals(that.values[i])) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public int compareTo(SeriesKey other) {
    return Arrays.compare(values, other.values);
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
