package dev.holdup.topology.diagnosis;

import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.KnownExecutor;
import dev.holdup.topology.sites.Trait;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Virtual threads queue for a carrier thread. If every carrier is pinned, that is one outage
 * however many places they are pinned at, and no other virtual thread's wait can end.
 */
final class CarrierShortage {
  private final KnownExecutor carriers;

  /** Longest first. */
  private final List<Stay> pinned;

  private CarrierShortage(KnownExecutor carriers, Collection<Stay> stays) {
    this.carriers = carriers;
    pinned =
        stays.stream()
            .filter(CarrierShortage::isPinned)
            .sorted(Comparator.comparingLong(Stay::startNanos))
            .toList();
  }

  /** Null if there is none. */
  static @Nullable CarrierShortage among(Collection<Stay> stays, Families families, long nowNanos) {
    KnownExecutor carriers = families.carriersStarvedSince(nowNanos - Judge.READING_HOLDS_NANOS);
    return carriers == null ? null : new CarrierShortage(carriers, stays);
  }

  private static boolean isPinned(Stay stay) {
    return stay.has(Trait.PINNED) || (stay.has(Trait.VIRTUAL) && stay.hold() == Hold.CLASS_INIT);
  }

  /** A monitor pins its waiters before JDK 24, which their stacks do not show. */
  static boolean mayBePinned(Stay stay) {
    return isPinned(stay) || (stay.has(Trait.VIRTUAL) && stay.hold() == Hold.MONITOR);
  }

  private boolean allArePinned() {
    return !pinned.isEmpty() && pinned.size() >= carriers.getWorkerLimit();
  }

  /** Whether it was brief until the last carrier was pinned, and so says nothing of a cause. */
  boolean prolongs(Stay stay) {
    return allArePinned()
        && stay.has(Trait.VIRTUAL)
        && !mayBePinned(stay)
        && stay.startNanos() > pinned.get(pinned.size() - 1).startNanos() - Stay.SECOND_NANOS;
  }

  /** The stay with which this one counts: for all pinned calls, that is the longest of them. */
  Stay leaderOf(Stay stay) {
    return allArePinned() && isPinned(stay) && stay.hold() == Hold.CALL
        ? pinned.stream().filter(each -> each.hold() == Hold.CALL).findFirst().orElse(stay)
        : stay;
  }

  /** Whether all carriers wait for locks, which no virtual thread can then take or release. */
  boolean isDeadlockedBy(Stay stay) {
    return allArePinned()
        && isPinned(stay)
        && pinned.stream().allMatch(each -> each.hold() == Hold.LOCK && !each.timed());
  }

  String family() {
    return carriers.getFamily();
  }

  String remark() {
    return "no carrier thread is free, and "
        + Wording.count(carriers.getQueuedTasks(), "is", "are")
        + " queued for one";
  }
}
