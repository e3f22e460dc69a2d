package dev.holdup.sinks.alerts;

import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The incidents that were routed to one receiver and have not resolved. Once routed, an incident
 * stays so whatever its later records say, so that its resolution always follows it.
 */
final class OpenIncidents {
  static final int MAX_OPEN = 10_000;
  private static final int MAX_REMEMBERED_CLOSED = 10_000;
  private static final Comparator<Alert> WORST_FIRST =
      Comparator.comparing(Alert::getSeverity).thenComparing(Alert::getWorstNanos).reversed();

  private final Route route;
  private final DeliveryCounts counts;

  /** By incident id, oldest first: the record that routed it, holding its latest alert. */
  private final Map<String, AlertRecord> open = new LinkedHashMap<>();

  /** Tells an amendment to a closed incident from one that is first heard of when it is over. */
  private final Set<String> closed = new LinkedHashSet<>();

  /** One cause's records within a round. */
  private static final class News {
    final Map<String, Alert> fired = new LinkedHashMap<>();
    final Map<String, Alert> resolved = new LinkedHashMap<>();
    int firingRecords;
    int resolvedRecords;
  }

  OpenIncidents(Route route, DeliveryCounts counts) {
    this.route = route;
    this.counts = counts;
  }

  /** Takes in a record that was dealt with before the last stop. */
  void restore(AlertRecord record) {
    if (isRouted(record.alert())) {
      track(record);
    }
  }

  Round apply(List<AlertRecord> records) {
    if (records.isEmpty()) {
      return new Round(List.of(), List.of(), firing());
    }
    Map<String, Severity> severityBefore = new HashMap<>();
    for (Alert alert : firing()) {
      severityBefore.merge(
          alert.getGroupKey(), alert.getSeverity(), (a, b) -> a.compareTo(b) > 0 ? a : b);
    }
    List<Alert> routed = new ArrayList<>();
    Map<String, News> newsByCause = new LinkedHashMap<>();
    for (AlertRecord record : records) {
      Alert alert = record.alert();
      if (isRouted(alert)) {
        routed.add(alert);
        note(alert, newsByCause.computeIfAbsent(alert.getGroupKey(), unused -> new News()));
        track(record);
      }
    }
    Map<String, Integer> openAfter = new HashMap<>();
    firing().forEach(alert -> openAfter.merge(alert.getGroupKey(), 1, Integer::sum));
    List<Notice> notices = new ArrayList<>();
    newsByCause.forEach(
        (cause, news) ->
            addNotices(
                cause, news, severityBefore.get(cause), openAfter.getOrDefault(cause, 0), notices));
    return new Round(routed, notices, firing());
  }

  /** For each partition, the offset from which reading it again finds every open incident. */
  Map<TopicPartition, Long> oldestOffsets() {
    return open.values().stream()
        .collect(Collectors.toMap(AlertRecord::partition, AlertRecord::offset, Math::min));
  }

  private List<Alert> firing() {
    return open.values().stream().map(AlertRecord::alert).toList();
  }

  private boolean isRouted(Alert alert) {
    return open.containsKey(alert.getId()) || route.matches(alert);
  }

  private void note(Alert alert, News news) {
    String id = alert.getId();
    if (alert.getState() == AlertState.FIRING) {
      news.firingRecords++;
      news.fired.put(id, alert);
      news.resolved.remove(id);
      return;
    }
    news.resolvedRecords++;
    news.resolved.put(id, alert);
    boolean withdrawn =
        alert.getResolution() == Resolution.MERGED || alert.getResolution() == Resolution.REMOVED;
    if (!open.containsKey(id) && !closed.contains(id) && !withdrawn) {
      // Services ignore the resolution of something that they never heard of.
      news.fired.put(id, asFiring(alert));
    }
  }

  private static Alert asFiring(Alert resolved) {
    Alert firing = new Alert();
    resolved
        .getSchema()
        .getFields()
        .forEach(field -> firing.put(field.pos(), resolved.get(field.pos())));
    firing.setState(AlertState.FIRING);
    firing.setResolution(Resolution.NONE);
    firing.setResolvedMicros(0);
    return firing;
  }

  private void track(AlertRecord record) {
    String id = record.alert().getId();
    if (record.alert().getState() == AlertState.FIRING) {
      open.merge(
          id,
          record,
          (first, latest) -> new AlertRecord(first.partition(), first.offset(), latest.alert()));
      if (open.size() > MAX_OPEN) {
        open.remove(open.keySet().iterator().next());
        counts.add(DeliveryCounter.EVICTED, 1);
      }
    } else {
      open.remove(id);
      closed.add(id);
      if (closed.size() > MAX_REMEMBERED_CLOSED) {
        closed.remove(closed.iterator().next());
      }
    }
  }

  private static void addNotices(
      String cause, News news, @Nullable Severity before, int openAfter, List<Notice> notices) {
    List<Alert> fired = news.fired.values().stream().sorted(WORST_FIRST).toList();
    List<Alert> resolved = news.resolved.values().stream().sorted(WORST_FIRST).toList();
    if (!fired.isEmpty()) {
      boolean worse = before == null || fired.get(0).getSeverity().compareTo(before) > 0;
      int firing =
          openAfter + (int) news.resolved.keySet().stream().filter(news.fired::containsKey).count();
      notices.add(new Notice(cause, fired, news.firingRecords, firing, worse));
    }
    if (!resolved.isEmpty()) {
      boolean over = openAfter == 0 && (before != null || !fired.isEmpty());
      notices.add(new Notice(cause, resolved, news.resolvedRecords, openAfter, over));
    }
  }
}
