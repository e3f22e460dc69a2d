package dev.holdup.topology.diagnosis;

import dev.holdup.alert.AlertDocument;
import dev.holdup.avro.store.diagnosis.Doing;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.avro.store.diagnosis.Trail;
import dev.holdup.event.SpanTraits;
import dev.holdup.event.ThreadRef;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.sites.Frames;
import dev.holdup.topology.sites.Trait;

/**
 * One thread at one place for some time, whether or not that has ended. A wait for a lock, a pool
 * or a queue <em>always</em> holds its thread up. I/O, sleeps and futures are also what idle
 * threads do, so they only <em>may</em>: that depends on whose thread it is.
 *
 * @param traits those of its stack and of its thread's name
 * @param lock a hash of the awaited object, or 0
 */
record Stay(
    Trail trail,
    Place place,
    long traits,
    long startNanos,
    long endNanos,
    boolean timed,
    long lock) {
  static final long SECOND_NANOS = 1_000_000_000;

  long durationNanos() {
    return endNanos - startNanos;
  }

  Hold hold() {
    return place.getHold();
  }

  boolean has(Trait trait) {
    return trait.in(traits);
  }

  /** Whether somebody outside the process waits for this thread. */
  boolean serves() {
    return has(Trait.REQUEST) || has(Trait.EVENT_LOOP);
  }

  boolean isAlwaysHeldUp() {
    return switch (hold()) {
      case MONITOR, LOCK, POOL, QUEUE, LOADER, CLASS_INIT, PINNED -> true;
      case PERMIT -> serves();
      default -> false;
    };
  }

  /** A long poll that a server holds open has a timeout, and so is none of these. */
  boolean mayBeHeldUp() {
    return switch (hold()) {
      case FUTURE, PERMIT, CARRIER -> true;
      case CALL -> place.getInApplication() && (serves() || has(Trait.WORKER) || has(Trait.PINNED));
      case LATCH -> has(Trait.EVENT_LOOP) || (serves() ? !timed : has(Trait.WORKER));
      case AWAIT -> has(Trait.EVENT_LOOP) || (serves() && !timed);
      default -> false;
    };
  }

  /** Whether it is in the middle of work, rather than in a loop that waits for some. */
  boolean hasTask() {
    return serves() || has(Trait.IN_TASK);
  }

  /**
   * A pool, a gate or a future that the application has built from a condition, a queue or a latch.
   * A server's long poll looks the same.
   */
  boolean awaitsSignal() {
    long inner = place.getInnerTraits();
    return hasTask()
        && place.getInApplication()
        && (hold() == Hold.LATCH
            || (hold() == Hold.AWAIT
                && place.getDoing() == Doing.UNKNOWN
                && !Trait.SELECTING.in(inner)
                && !Trait.LONG_POLL.in(inner)));
  }

  /**
   * Whether it may as well be waiting for work. Then the thread that wakes it is no culprit, and
   * only one that plainly has what it wants can be.
   */
  boolean mayBeIdle() {
    return hold() == Hold.PERMIT ? !hasTask() : awaitsSignal() && !mayBeHeldUp();
  }

  /** Whether it can be in a finding at all. */
  boolean isOfInterest() {
    return mayBeHeldUp() || awaitsSignal();
  }

  /** Whether another thread of the process has to do something for it to end. */
  boolean awaitsThread() {
    return isAlwaysHeldUp()
        || awaitsSignal()
        || hold() == Hold.FUTURE
        || hold() == Hold.LATCH
        || hold() == Hold.PERMIT;
  }

  /** The rule that says how long is too long for one that is always held up. */
  Rule rule() {
    // In any healthy start-up threads queue for classes, and are pinned while they initialise one.
    if (Trait.CLASS_LOADING.in(place.getInnerTraits())
        || hold() == Hold.CLASS_INIT
        || (hold() == Hold.PINNED && !place.getInitialises().isEmpty())) {
      return Rule.STUCK_THREAD;
    }
    return switch (hold()) {
      case MONITOR -> Rule.LONG_MONITOR_WAIT;
      case LOCK -> Rule.LONG_LOCK_PARK;
      case PINNED -> Rule.LONG_PINNED;
      default -> Rule.LONG_PARK;
    };
  }

  SpanTraits.Cause lostTo() {
    return switch (hold()) {
      case MONITOR, LOCK -> SpanTraits.Cause.LOCKS;
      case POOL, PERMIT, QUEUE -> SpanTraits.Cause.POOLS;
      default -> isIo() ? SpanTraits.Cause.IO : SpanTraits.Cause.OTHER_WAITS;
    };
  }

  boolean isIo() {
    return place.getDoing() == Doing.SOCKET || place.getDoing() == Doing.FILE;
  }

  ThreadRef thread() {
    return new ThreadRef(trail.getProcessId(), trail.getThread(), trail.getName());
  }

  Subject subject() {
    String awaited =
        hold() != Hold.CALL
            ? Wording.awaited(place)
            : isIo() ? "a " + AlertDocument.words(place.getDoing()) : "the end of a sleep";
    String site = place.getFrames().isEmpty() ? "" : Frames.method(place.getFrames().get(0));
    return site.isEmpty()
        ? Subject.named(awaited)
        : new Subject(awaited + " in " + site, awaited + " in " + Frames.withoutPackage(site));
  }

  Breach breach(Rule rule, Subject subject, long durationNanos) {
    return new Breach(rule, subject, endNanos, durationNanos).on(thread(), place.getFrames());
  }
}
