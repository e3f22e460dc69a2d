package dev.holdup.producer.jfr;

import java.time.Instant;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedObject;

/** Reads plain values from recorded events. */
final class Fields {
  private Fields() {}

  static long endNanos(RecordedEvent event) {
    Instant end = event.getEndTime();
    return end.getEpochSecond() * 1_000_000_000 + end.getNano();
  }

  static long durationNanos(RecordedEvent event) {
    return event.getDuration().toNanos();
  }

  /** Shenandoah pads its phase names with spaces. */
  static String text(RecordedObject object, String field) {
    String text = object.getString(field);
    return text == null ? "" : text.strip();
  }
}
