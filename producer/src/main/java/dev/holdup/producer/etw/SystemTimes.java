package dev.holdup.producer.etw;

import dev.holdup.producer.read.TraceException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Parses event XML's times. It keeps the latest second, which most events share. */
final class SystemTimes {
  private static final int SECOND_CHARS = "2017-10-23T00:14:51".length();
  private static final int NANOS_PER_SECOND = 1_000_000_000;

  private String second = "";
  private String zone = "";
  private long secondNanos;

  long epochNanos(String text) throws TraceException {
    int at = SECOND_CHARS;
    long fractionNanos = 0;
    if (text.startsWith(".", at)) {
      int unit = NANOS_PER_SECOND;
      for (at++; at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9'; at++) {
        unit /= 10;
        fractionNanos += (long) (text.charAt(at) - '0') * unit;
      }
    }
    if (second.isEmpty()
        || !text.startsWith(second)
        || text.length() - at != zone.length()
        || !text.endsWith(zone)) {
      parseSecond(text, at);
    }
    return secondNanos + fractionNanos;
  }

  private void parseSecond(String text, int zoneStart) throws TraceException {
    try {
      String newSecond = text.substring(0, SECOND_CHARS);
      String newZone = text.substring(zoneStart);
      long epochSecond =
          LocalDateTime.parse(newSecond.replace(' ', 'T')).toEpochSecond(offset(newZone));
      if (epochSecond < 0 || epochSecond >= Long.MAX_VALUE / NANOS_PER_SECOND) {
        throw new DateTimeException("out of range");
      }
      secondNanos = epochSecond * NANOS_PER_SECOND;
      second = newSecond;
      zone = newZone;
    } catch (DateTimeException | IndexOutOfBoundsException e) {
      throw new TraceException(
          "its time \"%.40s\" is not an ISO 8601 time since 1970".formatted(text), e);
    }
  }

  /** tracerpt prints offsets east of Greenwich a minute short: +01:59 for +02:00. */
  private static ZoneOffset offset(String zone) {
    int seconds = zone.isEmpty() ? 0 : ZoneOffset.of(zone).getTotalSeconds();
    return ZoneOffset.ofTotalSeconds(seconds / 60 % 15 == 14 ? seconds + 60 : seconds);
  }
}
