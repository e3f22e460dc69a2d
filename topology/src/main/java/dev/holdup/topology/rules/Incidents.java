package dev.holdup.topology.rules;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.store.StoredIncident;
import dev.holdup.avro.store.StoredIncidents;
import dev.holdup.avro.store.StoredSource;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.Keys;
import dev.holdup.topology.store.Level;
import dev.holdup.topology.store.Values;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One lane's incidents. Which incident a breach belongs to depends only on the times of breaches,
 * so the set of incidents is the same in whatever order, and in whatever batches, they arrive.
 */
public final class Incidents {
  private static final int MAX_UNFINISHED = 500;
  private static final int MAX_STORED = 10_000;

  /** What a lane gives its incidents. */
  public interface Context {
    StoredSource source();

    Thresholds thresholds();

    void publish(Alert alert);

    void count(Counter counter, long amount);
  }

  private final Values values;
  private final Keys keys;
  private final LongPauses pauses;
  private final Context context;
  private final Map<Long, List<Incident>> bySubject = new LinkedHashMap<>();
  private final Set<Long> subjectsWithHistory = new HashSet<>();
  private long finishedUntilMicros;
  private int storedCount;

  public Incidents(
      Values values, Keys keys, LongPauses pauses, Context context, StoredIncidents state) {
    this.values = values;
    this.keys = keys;
    this.pauses = pauses;
    this.context = context;
    this.finishedUntilMicros = state.getFinishedUntilMicros();
    this.storedCount = state.getStored();
    List<Long> hashes = state.getUnfinished();
    for (int i = 0; i < hashes.size(); i += 2) {
      adopt(
          decode(
              requireNonNull(
                  values.get(
                      keys.of(Keys.Kind.INCIDENT, hashes.get(i), hashes.get(i + 1)),
                      StoredIncident.class))));
    }
  }

  public static StoredIncidents empty() {
    return new StoredIncidents(List.of(), Long.MIN_VALUE, 0);
  }

  /** Does nothing if the breach is below the rule's threshold. */
  public void report(Breach breach) {
    Threshold threshold = context.thresholds().of(breach.rule);
    if (breach.magnitude >= threshold.least()) {
      incidentFor(breach, breach.subject).add(breach, threshold);
    }
  }

  /** Ends the state that a rule about a state has reported. */
  public void release(Rule rule, String subject, long timeNanos, Resolution resolution) {

    for (Incident incident :
        bySubject.getOrDefault(Incident.subjectHash(rule, subject), List.of())) {
      if (incident.stored.getReleasedMicros() == 0) {
        // Silence is timed by the wall clock, and the batch that ends it can be older.
        long micros =
            Math.max(1, Math.max(Math.floorDiv(timeNanos, 1000), incident.alert.getLastMicros()));
        incident.stored.setReleasedMicros(micros);
        incident.close(resolution, micros);
      }
    }
  }

  private Incident incidentFor(Breach breach, Subject subject) {
    long micros = Math.floorDiv(breach.timeNanos, 1000);
    long hash = Incident.subjectHash(breach.rule, subject.name());
    if (!breach.rule.isAboutState()
        && micros - Incident.QUIET_MICROS < finishedUntilMicros
        && subjectsWithHistory.add(hash)) {
      values
          .allWith(keys.of(Keys.Kind.INCIDENT, hash), StoredIncident.class)
          .forEach(stored -> adopt(decode(stored)));
    }
    List<Incident> candidates = bySubject.getOrDefault(hash, List.of());
    Incident found = null;
    for (Incident candidate : candidates) {
      if (candidate.spans(micros)) {
        if (found == null) {
          found = candidate;
        } else {
          found.absorb(candidate);
        }
      }
    }
    if (found != null) {
      return found;
    }
    // A state cannot fold, as nothing would release it; the caps on blocked threads bound those.
    boolean full =
        (bySubject.size() >= MAX_UNFINISHED || storedCount >= MAX_STORED)
            && !breach.rule.isAboutState();
    if (full && !subject.equals(Subject.OTHER)) {
      context.count(Counter.FOLDED_BREACHES, 1);
      return incidentFor(breach, Subject.OTHER);
    }
    storedCount++;
    int serial =
        (int) candidates.stream().filter(other -> other.alert.getFirstMicros() == micros).count();
    return adopt(Incident.open(context.source(), breach.rule, subject, breach.timeNanos, serial));
  }

  /**
   * Looks again for what explains each wait that these times touch, because pauses have arrived for
   * them.
   */
  public void explainAgain(long fromNanos, long toNanos) {
    if (fromNanos / 1000 <= finishedUntilMicros) {
      for (StoredIncident stored :
          values.allWith(keys.of(Keys.Kind.INCIDENT), StoredIncident.class)) {
        Incident incident = decode(stored);
        if (touches(incident, fromNanos, toNanos)) {
          adopt(incident);
        }
      }
    }
    forEach(incident -> incident.unexplained |= touches(incident, fromNanos, toNanos));
  }

  private static boolean touches(Incident incident, long fromNanos, long toNanos) {
    long endNanos = incident.alert.getWorstEndMicros() * 1000;
    return incident.rule.isExplainable()
        && endNanos >= fromNanos
        && endNanos - incident.alert.getWorstNanos() <= toNanos;
  }

  /** Resolves what is over, and publishes what has changed. Call it after each batch. */
  public void settle(long watermarkNanos, boolean ended) {
    if (bySubject.isEmpty()) {
      return;
    }
    long window = Level.windowAt(watermarkNanos);
    forEach(
        incident -> {
          if (incident.unexplained) {
            incident.explain(
                pauses.explain(
                    incident.alert.getWorstEndMicros() * 1000,
                    incident.alert.getWorstNanos(),
                    incident.stored.getProcessId()));
          }
          incident.settle(Math.floorDiv(watermarkNanos, 1000), ended);
          boolean due =
              incident.urgent
                  || incident.alert.getRevision() == 0
                  || incident.alert.getState() == AlertState.RESOLVED
                  || window > incident.stored.getPublishedWindow();
          if (incident.stored.getAmended() && due) {
            publish(incident, window);
          }
        });
  }

  private void publish(Incident incident, long window) {
    Alert alert = incident.alert;
    alert.setSummary(Summaries.of(incident));
    alert.setLabels(context.source().getLabels());
    if (alert.getRevision() == 0 && alert.getState() == AlertState.RESOLVED) {
      // It began and ended within one batch. Receivers still need to see it fire.
      alert.setRevision(1);
      context.publish(
          Alert.newBuilder(alert)
              .setState(AlertState.FIRING)
              .setResolution(Resolution.NONE)
              .setResolvedMicros(0)
              .build());
    }
    alert.setRevision(alert.getRevision() + 1);
    context.publish(alert);
    incident.stored.setPublishedWindow(window);
    incident.stored.setAmended(false);
    incident.urgent = false;
    incident.unsaved = true;
  }

  /** Closes what is firing, because the lane is being removed. */
  public void removeAll(long watermarkNanos) {
    forEach(
        incident -> {
          if (incident.alert.getState() == AlertState.FIRING) {
            incident.close(Resolution.REMOVED, Math.floorDiv(watermarkNanos, 1000));
            publish(incident, 0);
          }
        });
  }

  public void expireBefore(long timeNanos) {
    List<byte[]> expired = new ArrayList<>();
    byte[] first = keys.of(Keys.Kind.INCIDENT);
    values.scan(
        first,
        Keys.lastWith(first),
        StoredIncident.class,
        (key, stored) -> {
          Incident incident = decode(stored);
          if (incident.isFinished() && incident.alert.getResolvedMicros() < timeNanos / 1000) {
            expired.add(key);
          }
          return true;
        });
    expired.forEach(values::delete);
    storedCount -= expired.size();
  }

  /** Writes what has changed, and keeps on the heap only what can still change state. */
  public StoredIncidents save() {
    List<Long> unfinished = new ArrayList<>();
    bySubject.forEach(
        (hash, incidents) -> {
          for (Incident incident : incidents) {
            write(hash, incident);
            if (incident.isFinished()) {
              finishedUntilMicros = Math.max(finishedUntilMicros, incident.alert.getLastMicros());
            } else {
              unfinished.add(hash);
              unfinished.add(incident.idHash());
            }
          }
          incidents.removeIf(Incident::isFinished);
        });
    bySubject.values().removeIf(List::isEmpty);
    subjectsWithHistory.clear();
    return new StoredIncidents(unfinished, finishedUntilMicros, storedCount);
  }

  private void write(long subjectHash, Incident incident) {
    if (!incident.unsaved) {
      return;
    }
    incident.unsaved = false;
    byte[] key = keys.of(Keys.Kind.INCIDENT, subjectHash, incident.idHash());
    if (incident.alert.getResolution() == Resolution.MERGED) {
      values.delete(key);
      storedCount--;
    } else {
      incident.alert.setSummary(Summaries.of(incident));
      incident.stored.setAlert(values.nest(incident.alert));
      values.put(key, incident.stored);
    }
  }

  private Incident decode(StoredIncident stored) {
    return new Incident(values.nested(stored.getAlert(), Alert.class), stored);
  }

  /** A copy that is already on the heap is the newer one, and stays. */
  private Incident adopt(Incident incident) {
    List<Incident> incidents =
        bySubject.computeIfAbsent(
            Incident.subjectHash(incident.rule, incident.alert.getSubject()),
            unused -> new ArrayList<>());
    if (incidents.stream().noneMatch(other -> other.alert.getId().equals(incident.alert.getId()))) {
      incidents.add(incident);
    }
    return incident;
  }

  private void forEach(Consumer<Incident> action) {
    bySubject.values().forEach(incidents -> incidents.forEach(action));
  }
}
