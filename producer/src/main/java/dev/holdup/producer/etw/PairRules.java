package dev.holdup.producer.etw;

import dev.holdup.event.Hashes;
import dev.holdup.producer.read.ReadOptions.EventPair;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which events of one provider begin and end calls. */
final class PairRules {
  /**
   * One event's part in a pair.
   *
   * @param pair the same for both halves, and for no other pair
   */
  record Half(boolean begins, long pair, String name) {}

  private record Role(boolean begins, int task, String stem) {
    Role partner() {
      return new Role(!begins, task, stem);
    }
  }

  private final String provider;
  private final boolean hasManifest;
  private final Map<Integer, String> namesById = new HashMap<>();
  private final Set<Role> symbolRoles = new HashSet<>();
  private final Set<Integer> tasksWithLoneSymbols = new HashSet<>();
  private final Set<Role> roles = new HashSet<>();

  /** Takes every event that the provider is known to have. */
  PairRules(String provider, boolean hasManifest, List<EventType> events) {
    this.provider = provider;
    this.hasManifest = hasManifest;
    events.forEach(event -> namesById.putIfAbsent(event.id(), event.name()));
    events.stream()
        .filter(PairRules::isStandard)
        .map(PairRules::symbolRole)
        .forEach(symbolRoles::add);
    for (Role role : symbolRoles) {
      if (hasManifest && !symbolRoles.contains(role.partner())) {
        tasksWithLoneSymbols.add(role.task);
      }
    }
    events.forEach(event -> role(event).ifPresent(roles::add));
  }

  /** By the standard opcodes, or by opcode names. */
  List<Half> inferred(EventType event) {
    // Without a manifest, nothing says that a start whose stop is not in the trace has none.
    return role(event)
        .filter(role -> roles.contains(role.partner()) || (isStandard(event) && !hasManifest))
        .map(role -> new Half(role.begins, pairId(role.task, role.stem), spanName(event, role)))
        .stream()
        .toList();
  }

  /** Ends come first, so that an event can end one stage and begin the next. */
  List<Half> given(EventType event, List<EventPair> pairs) {
    return Stream.concat(
            pairs.stream()
                .filter(pair -> pair.endId() == event.id())
                .map(pair -> half(false, pair)),
            pairs.stream()
                .filter(pair -> pair.beginId() == event.id())
                .map(pair -> half(true, pair)))
        .distinct()
        .toList();
  }

  private Half half(boolean begins, EventPair pair) {
    String name = provider + "/" + nameOf(pair.beginId()) + " to " + nameOf(pair.endId());
    return new Half(begins, pairId(pair.beginId(), Integer.toString(pair.endId())), name);
  }

  private String nameOf(int id) {
    return namesById.getOrDefault(id, "event " + id);
  }

  private Optional<Role> role(EventType event) {
    if (isStandard(event)) {
      // One task, or none, can hold several pairs. Symbols tell them apart, if they match up.
      Role bySymbol = symbolRole(event);
      return Optional.of(
          symbolRoles.contains(bySymbol.partner()) && !tasksWithLoneSymbols.contains(event.task())
              ? bySymbol
              : new Role(bySymbol.begins, event.task(), ""));
    }
    return event.hasOwnOpcode()
        ? PairName.of(event.opcodeName())
            .map(name -> new Role(name.begins(), event.task(), name.stem()))
        : Optional.empty();
  }

  private String spanName(EventType event, Role role) {
    String task = event.taskName();
    String stem = role.stem.isEmpty() && task.isEmpty() ? symbolRole(event).stem : role.stem;
    if (task.isEmpty() && stem.isEmpty()) {
      return provider + (event.task() == 0 ? "/event " + event.id() : "/task " + event.task());
    }
    return Stream.of(provider, task, stem)
        .filter(part -> !part.isEmpty())
        .distinct()
        .collect(Collectors.joining("/"));
  }

  private long pairId(int number, String text) {
    return Hashes.combine(Hashes.combine(Hashes.of(provider), number), Hashes.of(text));
  }

  private static Role symbolRole(EventType event) {
    String symbol = event.plainSymbol();
    return new Role(
        event.opcode() == EventType.OPCODE_START,
        event.task(),
        PairName.of(symbol).map(PairName::stem).orElse(symbol));
  }

  private static boolean isStandard(EventType event) {
    return event.opcode() == EventType.OPCODE_START || event.opcode() == EventType.OPCODE_STOP;
  }
}
