package dev.holdup.producer.read;

import dev.holdup.avro.GcMode;

/**
 * A place inside a collection, for formats that give its parts as nested slices.
 *
 * @param level the level of a phase that starts here
 */
public record GcScope(String collector, String cause, int level, GcMode mode) {
  public static GcScope concurrent(String collector, String cause) {
    return new GcScope(collector, cause, 0, GcMode.CONCURRENT);
  }

  public boolean isPaused() {
    return mode == GcMode.PAUSED;
  }

  public GcScope insidePause() {
    return new GcScope(collector, cause, 1, GcMode.PAUSED);
  }

  GcScope insidePhase() {
    return new GcScope(collector, cause, level + 1, mode);
  }
}
