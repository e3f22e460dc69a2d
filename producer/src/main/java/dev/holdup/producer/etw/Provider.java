package dev.holdup.producer.etw;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A provider as its manifest describes it. */
record Provider(ProviderId id, List<EventType> events) {
  /** The event in this version, or else in the closest earlier one, which it usually extends. */
  Optional<EventType> find(int eventId, int version) {
    return events.stream()
        .filter(event -> event.id() == eventId)
        .min(
            Comparator.comparing((EventType event) -> event.version() > version)
                .thenComparingInt(event -> Math.abs(event.version() - version)));
  }
}
