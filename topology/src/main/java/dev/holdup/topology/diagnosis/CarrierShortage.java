package dev.holdup.topology.diagnosis;

import dev.holdup.avro.store.diagnosis.Cause;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.KnownExecutor;
import dev.holdup.avro.store.diagnosis.PinnedCarriers;
import dev.holdup.avro.store.diagnosis.Waiters;
import dev.holdup.topology.sites.Trait;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Virtual threads queue for a carrier thread. If every carrier is pinned, that is one outage
 * however many places they are pinned at, and no other virtual thread's wait can end.
 */
final class CarrierShortage {
  /** Only samples tell since when a thread is blocked, and a busy JVM takes them seconds apart. */
  private static final long SEEN_LATE_NANOS = 3 * Stay.SECOND_NANOS;

  private final KnownExecutor carriers;

  /** Longest first. Empty unless they are enough to take every carrier. */
  final List<Stay> pinningAll;

  private final @Nullable Stay longestCall;

  private CarrierShortage(KnownExecutor carriers, Collection<Stay> stays) {
    this.carriers = carriers;
    List<Stay> pinned =
        stays.stream()
            .filter(CarrierShortage::mayBePinned)
            .sorted(Comparator.comparingLong(Stay::startNanos))
            .toList();
    pinningAll = pinned.size() >= carriers.getWorkerLimit() ? pinned : List.of();
    longestCall =
        pinningAll.stream().filter(stay -> stay.hold() == Hold.CALL).findFirst().orElse(null);
  }

  /** Null if there is none. */
  static @Nullable CarrierShortage among(Collection<Stay> stays, Families families, long nowNanos) {
    KnownExecutor carriers = families.carriersStarvedSince(nowNanos - Judge.READING_HOLDS_NANOS);
    return carriers == null ? null : new CarrierShortage(carriers, stays);
  }

  /** A monitor pins its waiters before JDK 24, which their stacks do not show. */
  static boolean mayBePinned(Stay stay) {
    return stay.has(Trait.PINNED) || (stay.has(Trait.VIRTUAL) && isBlocked(stay));
  }

  private static boolean isBlocked(Stay stay) {
    return stay.hold() == Hold.CLASS_INIT || stay.hold() == Hold.MONITOR;
  }

  /** The stay with which this one counts: for all pinned calls, that is the longest of them. */
  Stay leaderOf(Stay stay) {
    return longestCall != null && stay.hold() == Hold.CALL && mayBePinned(stay)
        ? longestCall
        : stay;
  }

  /** Whether all carriers wait for locks, which no virtual thread can then take or release. */
  boolean isDeadlockedBy(Stay stay) {
    return pinningAll.contains(stay)
        && pinningAll.stream().allMatch(each -> each.hold() == Hold.LOCK && !each.timed());
  }

  String family() {
    return carriers.getFamily();
  }

  String remark() {
    return "no carrier thread is free, and "
        + Wording.count(carriers.getQueuedTasks(), "is", "are")
        + " queued for one";
  }

  /** Keeps the finding that is to blame, since the waits that it prolongs end after it. */
  void remember(Finding pinning, Families families, long nowNanos) {
    long fromNanos =
        pinningAll.stream()
            .mapToLong(stay -> stay.startNanos() - (isBlocked(stay) ? SEEN_LATE_NANOS : 0))
            .max()
            .orElseThrow();
    PinnedCarriers before = families.pinnedCarriers();
    if (before != null && Math.abs(nowNanos - before.getUntilNanos()) < Judge.READING_HOLDS_NANOS) {
      fromNanos = Math.min(fromNanos, before.getFromNanos());
    }
    families.setPinnedCarriers(new PinnedCarriers(fromNanos, nowNanos, pinning.getKey()));
  }

  /**
   * Votes for those that pinned every carrier, if the stay was brief until they did and they do not
   * wait for it. Returns whether it has.
   */
  static boolean explains(Lookout lookout, Finding finding, Stay stay) {
    PinnedCarriers time = lookout.families().pinnedCarriers();
    if (time == null
        || stay.startNanos() <= time.getFromNanos() - Stay.SECOND_NANOS
        || stay.startNanos() >= time.getUntilNanos()
        || stay.endNanos() > time.getUntilNanos() + Judge.READING_HOLDS_NANOS
        || (mayBePinned(stay) && hasOtherCause(finding))
        // The recorder cuts off the frames by which a finished wait would show as a virtual one.
        || !(stay.has(Trait.VIRTUAL)
            || finding.getCauses().stream().anyMatch(Cause::getOfCarriers))) {
      return false;
    }
    Finding pinning = lookout.episodes().find(time.getFinding());
    if (pinning == null
        || pinning.getWaiters().isEmpty()
        || leadsTo(pinning, finding, stay, lookout.episodes(), new HashSet<>())) {
      return false;
    }
    Waiters waiters = new Episode.Step(pinning, null).waiters();
    long nanos = stay.durationNanos();
    Cause cause =
        Tally.cause(
            pinning.getKey(), waiters.getPlace(), "", waiters.getThread(), true, nanos, nanos);
    cause.setOfCarriers(true);
    Tally.vote(finding, cause);
    return true;
  }

  static boolean hasOtherCause(Finding finding) {
    return finding.getCauses().stream().anyMatch(cause -> !cause.getOfCarriers());
  }

  private static boolean leadsTo(
      @Nullable Finding from, Finding finding, Stay stay, Episodes episodes, Set<Long> passed) {
    return from != null
        && passed.add(from.getKey())
        && (from.getKey() == finding.getKey()
            || from.getCauses().stream()
                .anyMatch(
                    cause ->
                        cause.getPlace().getResource() == stay.place().getResource()
                            || leadsTo(
                                episodes.find(cause.getNext()), finding, stay, episodes, passed)));
  }
}
