package dev.holdup.topology.rules;

/** Durations as people say them. */
public final class DurationText {
  private DurationText() {}

  public static String of(long nanos) {
    if (nanos < 1000) {
      return nanos + " ns";
    }
    if (nanos < 999_500) {
      return number(nanos / 1e3) + " µs";
    }
    if (nanos < 999_500_000) {
      return number(nanos / 1e6) + " ms";
    }
    double seconds = nanos / 1e9;
    return seconds < 120
        ? number(seconds) + " s"
        : seconds < 7200 ? number(seconds / 60) + " min" : number(seconds / 3600) + " h";
  }

  private static String number(double value) {
    long tenths = Math.round(value * 10);
    return tenths < 100 ? tenths / 10 + "." + tenths % 10 : Long.toString(Math.round(value));
  }
}
