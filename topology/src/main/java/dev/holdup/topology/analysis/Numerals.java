package dev.holdup.topology.analysis;

import java.util.stream.IntStream;

/** Small numbers as the strings that dimensions are, without making a new one for each event. */
final class Numerals {
  private static final String[] SMALL =
      IntStream.range(0, 16).mapToObj(Integer::toString).toArray(String[]::new);

  private Numerals() {}

  static String of(int number) {
    return number >= 0 && number < SMALL.length ? SMALL[number] : Integer.toString(number);
  }
}
