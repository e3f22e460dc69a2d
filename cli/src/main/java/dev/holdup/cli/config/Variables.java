package dev.holdup.cli.config;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The environment, with a note of which {@code HOLDUP_*} variables a setting has asked for. */
final class Variables {
  static final String PREFIX = "HOLDUP";

  private final Map<String, String> values;
  private final Set<String> asked = new HashSet<>();

  Variables(Map<String, String> values) {
    this.values = values;
  }

  static String below(String parent, String key) {
    return parent + "_" + key.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }

  /** Empty counts as unset. So does the address that Kubernetes sets for a service named holdup. */
  Optional<String> get(String name) {
    asked.add(name);
    return Optional.ofNullable(values.get(name))
        .filter(value -> !value.isEmpty() && !value.startsWith("tcp://"));
  }

  List<String> unaskedBelow(String parent) {
    return values.keySet().stream()
        .filter(name -> name.startsWith(parent + "_") && !asked.contains(name))
        .sorted()
        .toList();
  }
}
