package dev.holdup.cli.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 250ms}, {@code 1.5 s}, {@code 7d}. */
public final class DurationText {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?(ns|us|µs|ms|s|m|min|h|d)");

  private DurationText() {}

  /**
   * @throws IllegalArgumentException with a message for the user
   */
  public static Duration parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a duration; write a number and one of ns, us, ms, s, m, h or d, such as 250ms");
    }
    TimeUnit unit =
        switch (parts.group(2)) {
          case "ns" -> TimeUnit.NANOSECONDS;
          case "us", "µs" -> TimeUnit.MICROSECONDS;
          case "ms" -> TimeUnit.MILLISECONDS;
          case "s" -> TimeUnit.SECONDS;
          case "m", "min" -> TimeUnit.MINUTES;
          case "h" -> TimeUnit.HOURS;
          default -> TimeUnit.DAYS;
        };
    BigDecimal nanos = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit.toNanos(1)));
    if (nanos.compareTo(BigDecimal.valueOf(TimeUnit.DAYS.toNanos(36_500))) > 0) {
      throw new IllegalArgumentException("'" + text + "' is more than 100 years");
    }
    return Duration.ofNanos(nanos.longValue());
  }
}
