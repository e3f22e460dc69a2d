package dev.holdup.topology.diagnosis;

import dev.holdup.avro.store.diagnosis.Cause;
import dev.holdup.avro.store.diagnosis.Crowd;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.avro.store.diagnosis.Waiters;
import dev.holdup.event.Hashes;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Threshold;
import dev.holdup.wire.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Adds evidence to a {@link Finding}. Each of its lists is bounded. */
final class Tally {
  private static final int MAX_PLACES = 8;
  private static final int MAX_THREADS = 1024;
  private static final int MAX_CAUSES = 12;
  private static final int MAX_INCIDENTS = 32;

  private Tally() {}

  static Finding open(long key, long startNanos, long endNanos) {
    return Finding.newBuilder()
        .setKey(key)
        .setFirstNanos(startNanos)
        .setLastNanos(endNanos)
        .setWaiters(new ArrayList<>())
        .setLocks(new ArrayList<>())
        .setCauses(new ArrayList<>())
        .setIncidents(new ArrayList<>())
        .setRules(new ArrayList<>())
        .setCrowd(noCrowd())
        .setLongCrowd(noCrowd())
        .build();
  }

  static Crowd noCrowd() {
    return new Crowd(0L, 0, 0L);
  }

  /** Returns how many stays, this one included, are now known to have overlapped. */
  static int join(Crowd crowd, Stay stay) {
    if (stay.startNanos() >= crowd.getAtNanos()) {
      crowd.setAtNanos(stay.endNanos());
      crowd.setSize(0);
      crowd.setLatestStartNanos(stay.startNanos());
    } else if (stay.endNanos() < crowd.getAtNanos()) {
      return 1; // It came late, and may be of a thread that has been counted.
    }
    crowd.setSize(crowd.getSize() + 1);
    crowd.setLatestStartNanos(Math.max(crowd.getLatestStartNanos(), stay.startNanos()));
    return crowd.getSize();
  }

  static Waiters add(Finding finding, Stay stay, long lostNanos, boolean unfinished) {
    boolean unbroken =
        finding.getUnbrokenFromNanos() != 0 && stay.startNanos() <= finding.getLastNanos();
    finding.setUnbrokenFromNanos(
        unbroken ? Math.min(finding.getUnbrokenFromNanos(), stay.startNanos()) : stay.startNanos());
    widen(finding, stay.startNanos(), stay.endNanos());
    finding.setLostNanos(finding.getLostNanos() + lostNanos);
    if (stay.durationNanos() > finding.getWorstNanos()) {
      finding.setWorstNanos(stay.durationNanos());
      finding.setWorstUnfinished(unfinished);
    }
    Waiters waiters = waitersAt(finding, stay);
    ThreadSets.add(waiters.getThreads(), stay.trail().getThread(), MAX_THREADS);
    waiters.setLostNanos(waiters.getLostNanos() + lostNanos);
    if (!unfinished) {
      atOnce(waiters, join(waiters.getCrowd(), stay));
    }
    return waiters;
  }

  static void atOnce(Waiters waiters, int threads) {
    waiters.setPeak(Math.max(waiters.getPeak(), threads));
  }

  static void widen(Finding finding, long startNanos, long endNanos) {
    finding.setFirstNanos(Math.min(finding.getFirstNanos(), startNanos));
    finding.setLastNanos(Math.max(finding.getLastNanos(), endNanos));
  }

  /** One entry for each line that waits; past the cap, the last takes the rest. */
  private static Waiters waitersAt(Finding finding, Stay stay) {
    List<Waiters> all = finding.getWaiters();
    for (Waiters waiters : all) {
      if (firstFrame(waiters.getPlace()).equals(firstFrame(stay.place()))) {
        return waiters;
      }
    }
    if (all.size() < MAX_PLACES) {
      all.add(
          new Waiters(stay.place(), stay.trail().getName(), new ArrayList<>(), 0, noCrowd(), 0L));
    }
    return all.get(all.size() - 1);
  }

  static String firstFrame(Place place) {
    return place.getFrames().isEmpty() ? "" : place.getFrames().get(0);
  }

  /** {@code next} is the finding that the holder itself waited in, or 0. */
  static Cause cause(
      long next,
      Place place,
      String target,
      String thread,
      boolean observed,
      long weightNanos,
      long longestNanos) {
    long key = next != 0 ? next : Hashes.combine(place.getRoot(), Hashes.of(firstFrame(place)));
    return new Cause(key, next, place, target, thread, observed, weightNanos, longestNanos, false);
  }

  /** Past the cap, the cause with the least weight makes room. */
  static void vote(Finding finding, Cause vote) {
    List<Cause> causes = finding.getCauses();
    for (Cause cause : causes) {
      if (cause.getKey() == vote.getKey()) {
        cause.setWeightNanos(
            Math.min(Limits.MAX_NUMBER, cause.getWeightNanos() + vote.getWeightNanos()));
        cause.setLongestNanos(Math.max(cause.getLongestNanos(), vote.getLongestNanos()));
        cause.setObserved(cause.getObserved() || vote.getObserved());
        if (!vote.getTarget().isEmpty()
            && (cause.getTarget().isEmpty() || vote.getLongestNanos() == cause.getLongestNanos())) {
          cause.setTarget(vote.getTarget());
        }
        return;
      }
    }
    if (causes.size() == MAX_CAUSES) {
      causes.remove(Collections.min(causes, Comparator.comparingLong(Cause::getWeightNanos)));
    }
    causes.add(vote);
  }

  /** Says that it is bad enough for a diagnosis. */
  static void alarm(Finding finding, long timeNanos, boolean critical) {
    if (finding.getAlarmNanos() == 0) {
      finding.setAlarmNanos(timeNanos);
    }
    finding.setLastAlarmNanos(Math.max(finding.getLastAlarmNanos(), timeNanos));
    finding.setCritical(finding.getCritical() || critical);
    finding.setMoment(false);
  }

  /**
   * Takes a wait or a pause that broke its rule. One blip is an incident, and no outage: that takes
   * a second of them.
   */
  static void breach(Finding finding, long timeNanos, long durationNanos, Threshold threshold) {
    boolean critical = (double) durationNanos >= threshold.critical();
    finding.setBreachNanos(finding.getBreachNanos() + durationNanos);
    if (critical || finding.getBreachNanos() >= Stay.SECOND_NANOS) {
      alarm(finding, timeNanos, critical);
    }
  }

  /** An owner whose stack is known stays. */
  static void ownedBy(Finding finding, String owner) {
    if (finding.getOwnerFrames().isEmpty()) {
      finding.setOwner(owner);
    }
  }

  static boolean isAlarmed(Finding finding) {
    return finding.getAlarmNanos() != 0;
  }

  static void explains(Finding finding, Rule rule, String incident) {
    if (!incident.isEmpty()
        && finding.getIncidents().size() < MAX_INCIDENTS
        && !finding.getIncidents().contains(incident)) {
      finding.getIncidents().add(incident);
      if (!finding.getRules().contains(rule.label())) {
        finding.getRules().add(rule.label());
      }
    }
  }
}
