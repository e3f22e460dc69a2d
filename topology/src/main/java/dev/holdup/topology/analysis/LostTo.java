package dev.holdup.topology.analysis;

import dev.holdup.topology.aggregate.SeriesKey;

/** The rows of the table LOST_TIME. */
public enum LostTo {
  LOCKS("locks"),
  GC_PAUSES("gcPauses"),
  GC_STALLS("gcStalls"),
  SAFEPOINTS("safepoints");

  @SuppressWarnings("ImmutableEnumChecker") // Nothing changes a key.
  private final SeriesKey key;

  LostTo(String label) {
    key = new SeriesKey(label);
  }

  public SeriesKey key() {
    return key;
  }
}
