package dev.holdup.topology.diagnosis;

import dev.holdup.avro.SpanKind;
import dev.holdup.avro.store.diagnosis.Cause;
import dev.holdup.avro.store.diagnosis.Doing;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.avro.store.diagnosis.Proof;
import dev.holdup.avro.store.diagnosis.Sighting;
import dev.holdup.avro.store.diagnosis.Trail;
import dev.holdup.event.Hashes;
import dev.holdup.event.SpanTraits;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.sites.Trait;
import dev.holdup.topology.sites.WaitSite;
import org.jspecify.annotations.Nullable;

/**
 * Takes each finished wait, sleep and call: counts what of it is lost time, and adds it to its
 * finding and its thread's trail.
 */
final class Endings {
  /** Shorter stays are too many to follow one by one. */
  private static final long LEAST_NANOS = 20_000_000;

  /** Of the short waits for a contended lock, one in this many has its thread noted. */
  private static final int SHORT_WAIT_SAMPLING = 16;

  private static final long BRIEF_NANOS = 200_000_000;

  /** A wait that uses this share of its timeout counts as this many times as long. */
  private static final double GIVING_UP_SHARE = 0.8;

  private static final int GIVING_UP_FACTOR = 5;

  private final Lookout lookout;
  private final Reporter reporter;
  private final Episodes episodes;
  private final Trails trails;
  private final Families families;
  private final Judge judge;
  private final Wakers wakers;
  private final Runnable onPoolChange;

  Endings(Lookout lookout, Runnable onPoolChange) {
    this.lookout = lookout;
    this.onPoolChange = onPoolChange;
    reporter = lookout.reporter();
    episodes = lookout.episodes();
    trails = lookout.trails();
    families = lookout.families();
    judge = lookout.judge();
    wakers = new Wakers(lookout);
  }

  /** Returns the finding that it is in, if any. */
  @Nullable Finding finished(Wait wait, WaitSite site) {
    if (wait.durationNanos() >= LEAST_NANOS) {
      return finishedLong(wait, site);
    } else if (site.isLock(wait.kind())) {
      return finishedShort(wait, site);
    } else if (wait.kind() == SpanKind.PARK
        && site.parkClass().holdsUp()
        && !site.mutes(wait.thread())) {
      reporter.lostTime(
          SpanTraits.Cause.POOLS, wait.timeNanos() - wait.durationNanos(), wait.timeNanos());
    }
    return null;
  }

  private @Nullable Finding finishedShort(Wait wait, WaitSite site) {
    if (site.mutes(wait.thread())) {
      return null;
    }
    reporter.lostTime(
        SpanTraits.Cause.LOCKS, wait.timeNanos() - wait.durationNanos(), wait.timeNanos());
    Finding finding =
        episodes.isEmpty() ? null : episodes.find(site.place(wait.kind()).getResource());
    if (finding == null || !Tally.isAlarmed(finding)) {
      return null;
    }
    episodes.changed();
    if (Math.floorMod(Hashes.combine(wait.timeNanos(), 0), SHORT_WAIT_SAMPLING) == 0) {
      Tally.add(finding, stay(wait, site), wait.durationNanos(), false);
    } else {
      finding.setLostNanos(finding.getLostNanos() + wait.durationNanos());
    }
    return finding;
  }

  private @Nullable Finding finishedLong(Wait wait, WaitSite site) {
    Place place = site.place(wait.kind());
    boolean timedOut = wait.timeoutNanos() > 0 && wait.durationNanos() >= wait.timeoutNanos();
    families.add(
        wait.thread(),
        !timedOut && Trait.IDLE_WORKER.in(place.getTraits()) && !Trait.TIMER.in(place.getTraits()));
    Trail trail = trails.find(wait.thread().key());
    Sighting sighting = trail == null ? null : trail.getSighting();
    if (trail != null
        && sighting != null
        && sighting.getProof() != Proof.STANDING
        && wait.timeNanos() >= sighting.getUntilNanos()) {
      trails.moved(trail);
    }
    if (place.getHold() == Hold.IDLE) {
      if (trail != null) {
        trails.idled(trail, wait.timeNanos());
      }
      return null;
    }
    if (isNegligible(wait, place)) {
      return null;
    }
    Stay stay = stay(wait, site);
    String target =
        stay.isIo() && SpanTraits.of(wait.kind()).lostTo() == SpanTraits.Cause.IO
            ? wait.lockClass()
            : "";
    if (!target.isEmpty()) {
      families.called(place, target);
    }
    Finding finding =
        site.mutes(wait.thread())
            ? null
            : stay.isAlwaysHeldUp() || givesUp(stay, wait)
                ? heldUp(stay, wait, site)
                : perhapsHeldUp(stay);
    if (finding != null) {
      if (!CarrierShortage.explains(lookout, finding, stay)) {
        explain(finding, stay, wait.previousOwner(), target, timedOut || givesUp(stay, wait));
      }
      judge(finding, stay);
    }
    if (finding != null || !stay.awaitsThread() || stay.durationNanos() >= BRIEF_NANOS) {
      trails.ended(stay, finding == null ? 0 : finding.getKey(), target);
    }
    return finding;
  }

  /**
   * A healthy service has many brief waits. Unlike its calls they explain nothing, so they leave no
   * trail to store.
   */
  private boolean isNegligible(Wait wait, Place place) {
    if (wait.durationNanos() >= BRIEF_NANOS || place.getDoing() != Doing.UNKNOWN) {
      return false;
    }
    return place.getHold() == Hold.AWAIT
        || place.getHold() == Hold.FUTURE
        || place.getHold() == Hold.LATCH;
  }

  /**
   * A short timeout turns an exhausted pool into failed requests, with no wait long enough for its
   * rule. Each waiter that gives up wakes the next, which then parks again for the rest.
   */
  private boolean givesUp(Stay stay, Wait wait) {
    return (stay.hold() == Hold.POOL || (stay.hold() == Hold.PERMIT && stay.hasTask()))
        && wait.timeoutNanos() > 0
        && wait.durationNanos() >= GIVING_UP_SHARE * (double) wait.timeoutNanos()
        && reporter.thresholds().fires(stay.rule(), GIVING_UP_FACTOR * wait.durationNanos());
  }

  private @Nullable Finding perhapsHeldUp(Stay stay) {
    Finding finding =
        stay.isOfInterest()
                && (stay.durationNanos() >= Stay.SECOND_NANOS
                    || judge.isOutage(stay, 0, 0, Judge.Explanation.NONE)
                    || holdsOthersUp(stay))
            ? lookout.open(stay)
            : null;
    if (finding != null) {
      // A request that sleeps may be pacing a stream.
      boolean lost =
          Tally.isAlarmed(finding)
              || (stay.serves() && stay.mayBeHeldUp() && stay.place().getDoing() != Doing.SLEEP);
      Tally.add(
          finding,
          stay,
          trails.charge(stay, lost ? stay.lostTo() : SpanTraits.Cause.NONE, reporter),
          false);
    }
    return finding;
  }

  /** A link of a chain is followed even if each of its waits is short. */
  private boolean holdsOthersUp(Stay stay) {
    return stay.awaitsThread()
        && episodes.open().stream()
            .filter(Tally::isAlarmed)
            .flatMap(finding -> finding.getCauses().stream())
            .anyMatch(cause -> cause.getPlace().getResource() == stay.place().getResource());
  }

  private Stay stay(Wait wait, WaitSite site) {
    Place place = site.place(wait.kind());
    Trail trail = trails.of(wait.thread());
    return new Stay(
        trail,
        place,
        lookout.traits(place, trail),
        wait.timeNanos() - wait.durationNanos(),
        wait.timeNanos(),
        wait.timeoutNanos() > 0,
        Lookout.lock(place, wait.thread(), wait.lockClass(), wait.lockId()));
  }

  /** A wait below its rule's threshold opens no finding, but adds to one that is open. */
  private @Nullable Finding heldUp(Stay stay, Wait wait, WaitSite site) {
    long lostNanos = trails.charge(stay, stay.lostTo(), reporter);
    Rule rule = stay.rule();
    boolean breaks = reporter.thresholds().fires(rule, stay.durationNanos());
    boolean counts = breaks || givesUp(stay, wait);
    Finding finding = counts || episodes.find(stay) != null ? lookout.open(stay) : null;
    if (finding == null) {
      return null;
    }
    Tally.add(finding, stay, lostNanos, false);
    if (counts) {
      Tally.breach(finding, stay.endNanos(), stay.durationNanos(), reporter.thresholds().of(rule));
      // The rules about parks see neither Object.wait nor a cache's futures.
      if (breaks
          && rule == Rule.LONG_PARK
          && (wait.kind() != SpanKind.PARK || stay.hold() == Hold.LOADER)) {
        Breach breach =
            new Breach(rule, site.subject(), stay.endNanos(), stay.durationNanos())
                .on(wait.thread(), wait.stack().frames());
        Tally.explains(finding, rule, reporter.report(breach));
      }
    }
    return finding;
  }

  private void explain(
      Finding finding, Stay stay, ThreadRef owner, String target, boolean timedOut) {
    if (stay.hold() == Hold.PINNED) {
      // What pinned it is recorded as an event of its own, at the same time.
      Cause cause = wakers.doneBy(stay.trail(), finding, stay);
      if (cause != null) {
        Tally.vote(finding, cause);
      } else if (stay.place().getDoing() != Doing.UNKNOWN) {
        lookout.ownRoot(finding, stay, "", stay.durationNanos());
      }
    } else if (stay.awaitsThread()) {
      wakers.explain(finding, stay, owner, timedOut);
    } else if (stay.hold() == Hold.CALL) {
      lookout.ownRoot(finding, stay, target, stay.durationNanos());
    }
  }

  private void judge(Finding finding, Stay stay) {
    judge.checkEventLoop(finding, stay, true);
    if (stay.durationNanos() < Stay.SECOND_NANOS) {
      return;
    }
    int crowd = Tally.join(finding.getCrowd(), stay);
    finding.setPeak(Math.max(finding.getPeak(), crowd));
    int longCrowd =
        judge.isLongStuck(stay.durationNanos()) ? Tally.join(finding.getLongCrowd(), stay) : 0;
    if (!stay.isAlwaysHeldUp()
        && judge.isOutage(stay, crowd, longCrowd, Judge.Explanation.of(finding, stay))) {
      Tally.alarm(finding, stay.endNanos(), false);
    }
    judge.occupied(finding, stay);
    onPoolChange.run();
    Judge.escalate(finding, stay);
  }

  /**
   * Short waits open no finding by themselves, so their load stands in for those that were passed
   * over.
   */
  @Nullable Finding contended(@Nullable Finding known, Wait wait, WaitSite site, long peakNanos) {
    Stay stay = stay(wait, site);
    Finding finding = known != null ? known : lookout.open(stay);
    if (finding != null) {
      Tally.add(finding, stay, Math.max(0, peakNanos - finding.getLostNanos()), true);
      finding.setWorstUnfinished(false);
      Tally.alarm(finding, wait.timeNanos(), false);
    }
    return finding;
  }
}
