package dev.holdup.alert;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.DeadlockEdge;
import dev.holdup.avro.Resolution;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An incident as the report, the API and the receivers show it: ISO 8601 times, durations in
 * nanoseconds and lower-case words. The fields mean what those of {@link Alert} mean.
 *
 * @param resolution why it closed, such as "source ended"; left out while it fires
 * @param resolvedAt left out while it fires
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AlertDocument(
    String id,
    int revision,
    String rule,
    String severity,
    String state,
    @Nullable String resolution,
    String summary,
    String source,
    String sourceName,
    Map<String, String> labels,
    boolean live,
    String subject,
    String groupKey,
    String firstAt,
    String lastAt,
    @Nullable String resolvedAt,
    long count,
    long worstNanos,
    String worstEndAt,
    List<String> threads,
    List<String> stack,
    String owner,
    List<String> ownerStack,
    String explanation,
    List<Edge> cycle) {

  /** One edge of a deadlock: {@code thread} waits for a lock that {@code owner} holds. */
  public record Edge(String thread, String lockClass, String owner, List<String> stack) {}

  public static AlertDocument of(Alert alert) {
    boolean resolved = alert.getState() == AlertState.RESOLVED;
    return new AlertDocument(
        alert.getId(),
        alert.getRevision(),
        alert.getRule(),
        words(alert.getSeverity()),
        words(alert.getState()),
        alert.getResolution() == Resolution.NONE ? null : words(alert.getResolution()),
        alert.getSummary(),
        alert.getSource(),
        alert.getSourceName(),
        new TreeMap<>(alert.getLabels()),
        alert.getLive(),
        alert.getSubject(),
        alert.getGroupKey(),
        time(alert.getFirstMicros()),
        time(alert.getLastMicros()),
        resolved ? time(alert.getResolvedMicros()) : null,
        alert.getCount(),
        alert.getWorstNanos(),
        time(alert.getWorstEndMicros()),
        List.copyOf(alert.getThreads()),
        List.copyOf(alert.getStack()),
        alert.getOwner(),
        List.copyOf(alert.getOwnerStack()),
        alert.getExplanation(),
        alert.getCycle().stream().map(AlertDocument::edge).toList());
  }

  /** A constant as it is written in documents: {@code SOURCE_ENDED} is "source ended". */
  public static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** An epoch time in ISO 8601, in UTC. */
  public static String time(long epochMicros) {
    return Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS).toString();
  }

  private static Edge edge(DeadlockEdge edge) {
    return new Edge(
        edge.getThread(), edge.getLockClass(), edge.getOwner(), List.copyOf(edge.getStack()));
  }
}
