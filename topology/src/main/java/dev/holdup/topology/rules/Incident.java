package dev.holdup.topology.rules;

import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.DeadlockEdge;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.Severity;
import dev.holdup.avro.store.StoredIncident;
import dev.holdup.avro.store.StoredSource;
import dev.holdup.event.Hashes;
import dev.holdup.wire.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One incident, as its alert and what else is needed to amend it. */
final class Incident {
  static final long QUIET_MICROS = 60_000_000;
  static final int MAX_THREADS = 32;

  final Rule rule;
  final Alert alert;
  final StoredIncident stored;
  boolean unsaved;

  /** Whether the next record must not wait for the next window. */
  boolean urgent;

  boolean unexplained;

  Incident(Alert alert, StoredIncident stored) {
    this.rule = Rule.withLabel(alert.getRule()).orElseThrow();
    this.alert = alert;
    this.stored = stored;
  }

  static Incident open(
      StoredSource source, Rule rule, Subject subject, long timeNanos, int serial) {
    long micros = Math.floorDiv(timeNanos, 1000);
    long cause = subjectHash(rule, subject.name());
    // Two states of one subject can begin at the same instant, when the first is over at once.
    long id = Hashes.combine(Hashes.combine(Hashes.of(source.getId()), cause), timeNanos + serial);
    String groupKey =
        Hashes.shortId(
            Hashes.combine(cause, Hashes.of(source.getLabels().getOrDefault("service", ""))));
    Alert alert =
        new Alert(
            Hashes.shortId(id),
            0,
            source.getId(),
            source.getName(),
            source.getLabels(),
            source.getLive(),
            rule.label(),
            subject.name(),
            groupKey,
            Severity.WARNING,
            AlertState.FIRING,
            Resolution.NONE,
            "",
            micros,
            micros,
            0L,
            0L,
            0L,
            micros,
            List.of(),
            List.of(),
            "",
            List.of(),
            "",
            List.of());
    return new Incident(
        alert, new StoredIncident(ByteBuffer.allocate(0), subject.what(), 0L, -1.0, 0L, 0L, false));
  }

  static long subjectHash(Rule rule, String subject) {
    return Hashes.combine(Hashes.of(rule.label()), Hashes.of(subject));
  }

  long idHash() {
    return Hashes.of(alert.getId());
  }

  /** Whether a breach at this time is part of this incident. */
  boolean spans(long micros) {
    if (alert.getResolution() == Resolution.MERGED) {
      return false;
    }
    return rule.isAboutState()
        ? stored.getReleasedMicros() == 0
        : micros > alert.getFirstMicros() - QUIET_MICROS
            && micros < alert.getLastMicros() + QUIET_MICROS;
  }

  /** One that ended with its source is not finished: the source can reopen. */
  boolean isFinished() {
    return alert.getResolution() != Resolution.NONE
        && alert.getResolution() != Resolution.SOURCE_ENDED;
  }

  void add(Breach breach, Threshold threshold) {
    long micros = Math.floorDiv(breach.timeNanos, 1000);
    widen(micros, micros, breach.counts ? 1 : 0, breach.magnitude >= threshold.critical());
    breach.threads.forEach(thread -> addThread(thread.displayName()));
    boolean worst = isWorse(breach.magnitude, micros);
    if (worst) {
      setWorst(
          breach.magnitude, breach.durationNanos, micros, breach.what, breach.stack, breach.cycle);
      stored.setProcessId(breach.threads.isEmpty() ? 0 : breach.threads.get(0).processId());
    }
    if (!breach.owner.isEmpty() && (worst || alert.getOwner().isEmpty())) {
      setOwner(breach.owner, breach.ownerStack.get());
    }
  }

  /** Takes over an incident that a late breach has joined to this one. */
  void absorb(Incident other) {
    Alert theirs = other.alert;
    widen(
        theirs.getFirstMicros(),
        theirs.getLastMicros(),
        theirs.getCount(),
        theirs.getSeverity() == Severity.CRITICAL);
    theirs.getThreads().forEach(this::addThread);
    boolean worst = isWorse(other.stored.getWorstMagnitude(), theirs.getWorstEndMicros());
    if (worst) {
      setWorst(
          other.stored.getWorstMagnitude(),
          theirs.getWorstNanos(),
          theirs.getWorstEndMicros(),
          other.stored.getWhat(),
          theirs.getStack(),
          theirs.getCycle());
      stored.setProcessId(other.stored.getProcessId());
    }
    if (!theirs.getOwner().isEmpty() && (worst || alert.getOwner().isEmpty())) {
      setOwner(theirs.getOwner(), theirs.getOwnerStack());
    }
    other.close(Resolution.MERGED, theirs.getLastMicros());
  }

  void explain(String explanation) {
    unexplained = false;
    if (!explanation.equals(alert.getExplanation())) {
      alert.setExplanation(explanation);
      amend();
    }
  }

  /** Brings the state in line with the source's time. */
  void settle(long watermarkMicros, boolean ended) {
    if (alert.getResolution() == Resolution.MERGED || alert.getResolution() == Resolution.EXPIRED) {
      return;
    }
    long overMicros =
        rule.isAboutState() ? stored.getReleasedMicros() : alert.getLastMicros() + QUIET_MICROS;
    if (rule.isAboutState() ? overMicros != 0 : watermarkMicros >= overMicros) {
      close(Resolution.RECOVERED, overMicros);
    } else if (ended) {
      close(Resolution.SOURCE_ENDED, Math.max(watermarkMicros, alert.getLastMicros()));
    } else {
      close(Resolution.NONE, 0);
    }
  }

  void close(Resolution resolution, long micros) {
    if (resolution != alert.getResolution() || micros != alert.getResolvedMicros()) {
      urgent |= resolution != alert.getResolution();
      alert.setResolution(resolution);
      alert.setState(resolution == Resolution.NONE ? AlertState.FIRING : AlertState.RESOLVED);
      alert.setResolvedMicros(micros);
      amend();
    }
  }

  void amend() {
    stored.setAmended(true);
    unsaved = true;
  }

  private boolean isWorse(double magnitude, long endMicros) {
    return magnitude > stored.getWorstMagnitude()
        || (magnitude == stored.getWorstMagnitude() && endMicros < alert.getWorstEndMicros());
  }

  private void widen(long firstMicros, long lastMicros, long breaches, boolean critical) {
    alert.setFirstMicros(Math.min(alert.getFirstMicros(), firstMicros));
    alert.setLastMicros(Math.max(alert.getLastMicros(), lastMicros));
    alert.setCount(alert.getCount() + breaches);
    if (critical && alert.getSeverity() != Severity.CRITICAL) {
      alert.setSeverity(Severity.CRITICAL);
      urgent = true;
    }
    amend();
  }

  private void setWorst(
      double magnitude,
      long nanos,
      long endMicros,
      String what,
      List<String> stack,
      List<DeadlockEdge> cycle) {
    stored.setWorstMagnitude(magnitude);
    stored.setWhat(what);
    alert.setWorstNanos(Math.min(nanos, Limits.MAX_NUMBER));
    alert.setWorstEndMicros(endMicros);
    alert.setStack(stack);
    alert.setCycle(cycle);
    unexplained = rule.isExplainable();
  }

  private void setOwner(String owner, List<String> stack) {
    alert.setOwner(owner);
    alert.setOwnerStack(stack);
  }

  private void addThread(String name) {
    if (alert.getThreads().size() < MAX_THREADS && !alert.getThreads().contains(name)) {
      List<String> threads = new ArrayList<>(alert.getThreads());
      threads.add(name);
      alert.setThreads(threads);
    }
  }
}
