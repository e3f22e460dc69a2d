package dev.holdup.topology.waits;

import dev.holdup.avro.store.HandoffType;
import dev.holdup.event.ThreadRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Splits a wait among the threads that held the lock during it.
 *
 * <p>The evidence within the wait cuts it into stretches, and the two entries around a stretch say
 * who held the lock in it:
 *
 * <ul>
 *   <li>A release names the holder of the stretch before it. From there to the next acquisition,
 *       nobody holds the lock.
 *   <li>An acquisition's previous owner held the lock before it, if that thread is also the one
 *       that acquired it last, or if nobody was seen to acquire it during the wait. Otherwise an
 *       unrecorded hand-off came between.
 *   <li>A sample stands for the time next to it, up to the neighbouring entry or its reach. The
 *       first poll of a wait reaches back further by as long as the next polls agree with it.
 * </ul>
 *
 * What none of these supports goes to {@link Holder#UNKNOWN}. Not thread-safe.
 */
final class Blame {
  /** A watched JVM is polled at least once a second, and a poll stands for the time to the next. */
  private static final long POLL_REACH_NANOS = 1_250_000_000;

  /** Thread dumps are far apart, and say little of the time between. */
  private static final long DUMP_REACH_NANOS = 500_000_000;

  private final BooleanSupplier isPolled;
  private final HandoffLog log;
  private final Map<Holder, long[]> shares = new LinkedHashMap<>();
  private ThreadRef waiter = ThreadRef.NONE;
  private boolean truncated;

  Blame(HandoffLog log, BooleanSupplier isPolled) {
    this.log = log;
    this.isPolled = isPolled;
  }

  /**
   * The key under which the samples of a waiting thread are logged: a sample does not know the
   * lock's id.
   */
  static long samplesOf(ThreadRef waiter) {
    return ~waiter.key();
  }

  /**
   * {@code acquired} ends the wait, and is not yet in the log. {@code heldAtStart} is the tracer's
   * own word, if any.
   */
  void split(Handoff acquired, long durationNanos, Holder heldAtStart) {
    shares.clear();
    truncated = false;
    waiter = acquired.holder.thread();
    long startNanos = acquired.timeNanos - durationNanos;
    Handoff ofLock = log.latest(acquired.lock, acquired.timeNanos);
    if (!heldAtStart.thread().isNone()
        && !(ofLock != null
            && ofLock.type == HandoffType.RELEASED
            && ofLock.timeNanos > startNanos)) {
      charge(heldAtStart, durationNanos);
      return;
    }
    Handoff sample = log.latest(samplesOf(waiter), acquired.timeNanos);
    ThreadRef chainOwner = ThreadRef.NONE;
    Handoff after = acquired;
    long agreedNanos = 0;
    while (after.timeNanos > startNanos) {
      chainOwner = after.type == HandoffType.ACQUIRED ? after.previousOwner : chainOwner;
      Handoff before;
      if (sample != null
          && sample.timeNanos > startNanos
          && sample.timeNanos <= after.timeNanos
          && (ofLock == null || sample.timeNanos > ofLock.timeNanos)) {
        before = sample;
        sample = sample.earlier;
      } else {
        // An entry that is out of order belongs to a later dump, and says nothing about this wait.
        before = ofLock != null && ofLock.timeNanos <= after.timeNanos ? ofLock : null;
        ofLock = before == null ? null : before.earlier;
      }
      if (before == null || before.timeNanos <= startNanos) {
        firstStretch(before, after, startNanos, chainOwner, agreedNanos);
        return;
      }
      innerStretch(before, after, chainOwner);
      boolean agrees =
          before.type == HandoffType.SAMPLED
              && after.type == HandoffType.SAMPLED
              && holds(before, after.holder.thread());
      agreedNanos = agrees ? agreedNanos + after.timeNanos - before.timeNanos : 0;
      after = before;
    }
  }

  /** {@code agreedNanos} is for how long the samples that follow {@code after} show its owner. */
  private void firstStretch(
      @Nullable Handoff before,
      Handoff after,
      long startNanos,
      ThreadRef chainOwner,
      long agreedNanos) {
    long nanos = after.timeNanos - startNanos;
    long forgottenNanos =
        before == null && log.forgottenUntilNanos() <= after.timeNanos
            ? Math.max(0, Math.max(startNanos, log.forgottenUntilNanos()) - startNanos)
            : 0;
    truncated = forgottenNanos > 0;
    charge(Holder.UNKNOWN, forgottenNanos);
    nanos -= forgottenNanos;
    switch (after.type) {
      case RELEASED -> charge(after.holder, nanos);
      case SAMPLED -> {
        long furtherNanos = isPolled.getAsBoolean() ? Math.min(nanos, agreedNanos) : 0;
        charge(after.holder, furtherNanos);
        chargeSample(after.holder, nanos - furtherNanos, holds(after, chainOwner));
      }
      case ACQUIRED -> {
        // The previous owner's own wait, if it had one, shows where it took the lock.
        boolean sawIt =
            before != null
                && before.type == HandoffType.ACQUIRED
                && holds(before, after.previousOwner);
        charge(
            new Holder(after.previousOwner, sawIt && before != null ? before.holder.stack() : ""),
            nanos);
      }
    }
  }

  private void innerStretch(Handoff before, Handoff after, ThreadRef chainOwner) {
    long nanos = after.timeNanos - before.timeNanos;
    switch (after.type) {
      case RELEASED -> charge(after.holder, nanos);
      case SAMPLED ->
          chargeSample(
              after.holder,
              nanos,
              before.type == HandoffType.SAMPLED
                  ? holds(before, after.holder.thread())
                  : holds(before, after.holder.thread()) && holds(after, chainOwner));
      case ACQUIRED -> {
        if (before.type == HandoffType.SAMPLED && after.previousOwner.isNone()) {
          chargeSample(before.holder, nanos, false);
        } else {
          charge(
              before.type != HandoffType.RELEASED && holds(before, after.previousOwner)
                  ? before.holder
                  : Holder.UNKNOWN,
              nanos);
        }
      }
    }
  }

  private static boolean holds(Handoff entry, ThreadRef thread) {
    return entry.holder.thread().isSameThread(thread);
  }

  private void chargeSample(Holder holder, long nanos, boolean confirmed) {
    long reachNanos = isPolled.getAsBoolean() ? POLL_REACH_NANOS : DUMP_REACH_NANOS;
    long reachedNanos = confirmed ? nanos : Math.min(nanos, reachNanos);
    charge(holder, reachedNanos);
    charge(Holder.UNKNOWN, nanos - reachedNanos);
  }

  private void charge(Holder holder, long nanos) {
    if (nanos > 0) {
      boolean known = !holder.thread().isNone() && !holder.thread().isSameThread(waiter);
      shares.computeIfAbsent(known ? holder : Holder.UNKNOWN, unused -> new long[1])[0] += nanos;
    }
  }

  /** The shares of the last split. They add up to the wait. */
  void forEachShare(ObjLongConsumer<Holder> visitor) {
    shares.forEach((holder, nanos) -> visitor.accept(holder, nanos[0]));
  }

  boolean wasTruncated() {
    return truncated;
  }

  /**
   * The thread that held the lock for most of the last wait, with the stack that it had for
   * longest.
   */
  Holder mainHolder(long durationNanos) {
    Map<Long, Long> byThread = new HashMap<>();
    forEachShare((holder, nanos) -> byThread.merge(holder.thread().key(), nanos, Long::sum));
    return shares.entrySet().stream()
        .filter(
            share -> byThread.getOrDefault(share.getKey().thread().key(), 0L) > durationNanos / 2)
        .max(
            Comparator.<Map.Entry<Holder, long[]>, Boolean>comparing(
                    share -> !share.getKey().stack().isEmpty())
                .thenComparingLong(share -> share.getValue()[0]))
        .map(Map.Entry::getKey)
        .orElse(Holder.UNKNOWN);
  }
}
