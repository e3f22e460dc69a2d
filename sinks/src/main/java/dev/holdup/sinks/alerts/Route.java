package dev.holdup.sinks.alerts;

import dev.holdup.avro.Alert;
import dev.holdup.avro.Severity;
import java.util.Map;
import java.util.Set;

/**
 * Which incidents a receiver hears about. An incident must meet every condition.
 *
 * @param rules any of these; empty for all
 * @param severity this or worse
 * @param labels its source has each of these
 * @param replays whether incidents in replayed recordings count too
 */
public record Route(
    Set<String> rules, Severity severity, Map<String, String> labels, boolean replays) {
  public static final Route EVERYTHING = new Route(Set.of(), Severity.WARNING, Map.of(), true);

  boolean matches(Alert alert) {
    return (replays || alert.getLive())
        && (rules.isEmpty() || rules.contains(alert.getRule()))
        && alert.getSeverity().compareTo(severity) >= 0
        && alert.getLabels().entrySet().containsAll(labels.entrySet());
  }
}
