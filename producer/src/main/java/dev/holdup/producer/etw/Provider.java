package dev.holdup.producer.etw;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A provider as its manifest describes it. */
final class Provider {
  private final ProviderId id;
  private final List<EventType> events;
  private final Map<Integer, List<EventType>> versionsById;

  Provider(ProviderId id, List<EventType> events) {
    this.id = id;
    this.events = events;
    this.versionsById = events.stream().collect(Collectors.groupingBy(EventType::id));
  }

  ProviderId id() {
    return id;
  }

  List<EventType> events() {
    return events;
  }

  /** The event in this version, or else in the closest earlier one, which it usually extends. */
  Optional<EventType> find(int eventId, int version) {
    return versionsById.getOrDefault(eventId, List.of()).stream()
        .min(
            Comparator.comparing((EventType event) -> event.version() > version)
                .thenComparingInt(event -> Math.abs(event.version() - version)));
  }
}
