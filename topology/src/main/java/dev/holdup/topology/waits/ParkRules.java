package dev.holdup.topology.waits;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.store.StoredParkHistory;
import dev.holdup.avro.store.StoredParker;
import dev.holdup.avro.store.StoredWaits;
import dev.holdup.event.Hashes;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Unpark;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.topology.aggregate.Distribution;
import dev.holdup.topology.analysis.Findings;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.ParkClass;
import dev.holdup.topology.rules.RecentLoad;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.ValueReader;
import dev.holdup.wire.AvroOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The rules about parks. None applies to an idle worker or a timer. */
final class ParkRules {
  /** A thread that wakes without getting its lock parks again within this time. */
  private static final long REPARK_NANOS = 500_000;

  private static final long NO_SLEEP_NANOS = 10_000;
  private static final int OUTLIER_HISTORY = 200;
  private static final int OUTLIER_FACTOR = 10;
  private static final int MAX_THREADS = 16_384;
  private static final int MAX_SITES = 512;
  private static final long NEVER = Long.MIN_VALUE;

  private final Findings findings;
  private final LongObjectHashMap<StoredParker> parkers = new LongObjectHashMap<>();
  private final Map<String, Distribution> histories = new HashMap<>();

  ParkRules(Findings findings, StoredWaits stored) {
    this.findings = findings;
    stored.getParkers().forEach(parker -> parkers.put(parker.getThreadKey(), parker));
    for (StoredParkHistory history : stored.getParkHistories()) {
      histories
          .computeIfAbsent(history.getSubject(), unused -> new Distribution())
          .mergeFrom(ValueReader.input(history.getDurations()));
    }
  }

  /** {@code lock} is 0 unless the park is for a lock. */
  void opened(ThreadRef thread, long lock) {
    StoredParker parker = parker(thread);
    parker.setParked(true);
    parker.setLock(lock);
    parker.setUnparkedNanos(NEVER);
  }

  void abandoned(ThreadRef thread) {
    parkers.remove(thread.key());
  }

  /** Returns the lock for which the target is parked, or 0. */
  long unparked(Unpark unpark) {
    StoredParker target = parkers.get(unpark.target().key());
    if (target == null || !target.getParked()) {
      return 0;
    }
    if (target.getUnparkedNanos() == NEVER) {
      target.setUnparkedNanos(unpark.timeNanos());
    }
    StoredParker waker = parkers.get(unpark.thread().key());
    if (waker != null && target.getLock() != 0) {
      waker.setJoinedSite(0); // It had the lock, so its next park is for a new acquisition.
    }
    return target.getLock();
  }

  /** {@code reporter} adds the thread, its stack and the lock's owner to a breach. */
  void finished(Wait park, WaitSite site, Outcome outcome, Consumer<Breach> reporter) {
    if (site.parkClass().isIdle()) {
      return;
    }
    StoredParker parker = parker(park.thread());
    switch (site.parkClass()) {
      case LOCK -> joinWithEarlier(park, site, parker, reporter);
      case PERMIT, POOL, BACK_PRESSURE ->
          check(Rule.LONG_PARK, park.durationNanos(), park, site, reporter);
      default -> {}
    }
    if (park.timeoutNanos() > 0) {
      check(Rule.PARK_OVERSLEEP, park.durationNanos() - park.timeoutNanos(), park, site, reporter);
    }
    if (parker.getParked() && parker.getUnparkedNanos() != NEVER) {
      check(Rule.SLOW_WAKEUP, park.timeNanos() - parker.getUnparkedNanos(), park, site, reporter);
    }
    if (isSpin(park, site, outcome)) {
      countSpin(park, site, parker, reporter);
    }
    if (isOutlier(park, site, outcome)) {
      check(Rule.PARK_OUTLIER, park.durationNanos(), park, site, reporter);
    }
    parker.setParked(false);
    parker.setLastEndNanos(park.timeNanos());
  }

  private void check(Rule rule, long nanos, Wait park, WaitSite site, Consumer<Breach> reporter) {
    if (findings.thresholds().fires(rule, nanos)) {
      reporter.accept(new Breach(rule, site.subject(), park.timeNanos(), nanos));
    }
  }

  private void joinWithEarlier(
      Wait park, WaitSite site, StoredParker parker, Consumer<Breach> reporter) {
    long place = Hashes.combine(site.stackId(), site.lockClass().hashCode()) | 1;
    long gapNanos = park.timeNanos() - park.durationNanos() - parker.getLastEndNanos();
    boolean continues =
        parker.getJoinedSite() == place && gapNanos >= 0 && gapNanos <= REPARK_NANOS;
    long nanos = park.durationNanos() + (continues ? parker.getJoinedNanos() + gapNanos : 0);
    boolean fires = findings.thresholds().fires(Rule.LONG_LOCK_PARK, nanos);
    if (fires) {
      reporter.accept(
          new Breach(Rule.LONG_LOCK_PARK, site.subject(), park.timeNanos(), nanos)
              .counted(!(continues && parker.getJoinedReported())));
    }
    parker.setJoinedSite(place);
    parker.setJoinedNanos(nanos);
    parker.setJoinedReported(fires);
  }

  private static boolean isSpin(Wait park, WaitSite site, Outcome outcome) {
    if (park.timeoutNanos() > 0 && park.timeoutNanos() < NO_SLEEP_NANOS) {
      return true;
    }
    return switch (outcome) {
      case PARK_INTERRUPTED_FAST, PARK_INTERRUPTED_SLOW, PARK_NO_WAIT_TIME -> true;
      // The JDK's own synchronizers deal with interrupts, so their instant returns are ordinary
      // races.
      case UNKNOWN -> site.parkClass() == ParkClass.OTHER && park.durationNanos() < NO_SLEEP_NANOS;
      default -> false;
    };
  }

  private void countSpin(Wait park, WaitSite site, StoredParker parker, Consumer<Breach> reporter) {
    if (parker.getSpins() == 0
        || Long.compareUnsigned(
                park.timeNanos() - parker.getSpinStartNanos(), RecentLoad.SECOND_NANOS)
            >= 0) {
      parker.setSpinStartNanos(park.timeNanos());
      parker.setSpins(0);
    }
    int spins = parker.getSpins() + 1;
    parker.setSpins(spins);
    boolean first = !findings.thresholds().fires(Rule.PARK_SPIN, spins - 1L);
    if (findings.thresholds().fires(Rule.PARK_SPIN, spins) && (first || spins % 1000 == 0)) {
      reporter.accept(
          new Breach(
                  Rule.PARK_SPIN,
                  site.subject(),
                  park.timeNanos(),
                  park.timeNanos() - parker.getSpinStartNanos())
              .magnitude(spins)
              .counted(first));
    }
  }

  private boolean isOutlier(Wait park, WaitSite site, Outcome outcome) {
    boolean sleptAsAsked =
        outcome == Outcome.PARK_TIMEDOUT
            || (park.timeoutNanos() > 0 && park.durationNanos() >= park.timeoutNanos());
    if (sleptAsAsked && site.parkClass() == ParkClass.OTHER) {
      return false;
    }
    Distribution history = histories.get(site.subject().name());
    if (history == null) {
      if (histories.size() == MAX_SITES) {
        findings.count(Counter.UNWATCHED_WAITS, 1);
        return false;
      }
      history = new Distribution();
      histories.put(site.subject().name(), history);
    }
    boolean outlier =
        findings.thresholds().fires(Rule.PARK_OUTLIER, park.durationNanos())
            && history.count() >= OUTLIER_HISTORY
            && park.durationNanos() >= OUTLIER_FACTOR * history.quantile(0.99);
    history.add(park.durationNanos());
    return outlier;
  }

  /** Past the cap, the thread's parks are judged one by one. */
  private StoredParker parker(ThreadRef thread) {
    StoredParker parker = parkers.get(thread.key());
    if (parker == null) {
      parker = new StoredParker(thread.key(), false, 0L, NEVER, 0L, 0L, false, 0L, 0L, 0);
      if (parkers.size() < MAX_THREADS) {
        parkers.put(thread.key(), parker);
      } else {
        findings.count(Counter.UNWATCHED_WAITS, 1);
      }
    }
    return parker;
  }

  /**
   * A thread's last park matters until its next has ended, which can be any time later. So threads
   * are forgotten only when room runs short, and then those that have been quiet for longest.
   */
  void save(StoredWaits stored) {
    List<StoredParker> kept =
        new ArrayList<>(Arrays.asList(parkers.values().toArray(StoredParker.class)));
    if (kept.size() > MAX_THREADS / 2) {
      kept.sort(
          Comparator.comparing(StoredParker::getParked)
              .thenComparingLong(StoredParker::getLastEndNanos));
      List<StoredParker> forgotten = kept.subList(0, kept.size() - MAX_THREADS / 4);
      forgotten.forEach(parker -> parkers.remove(parker.getThreadKey()));
      findings.count(
          Counter.UNWATCHED_WAITS, forgotten.stream().filter(StoredParker::getParked).count());
      forgotten.clear();
    }
    stored.setParkers(kept);
    List<StoredParkHistory> sites = new ArrayList<>();
    histories.forEach(
        (subject, history) -> {
          AvroOutput out = new AvroOutput();
          history.write(out);
          sites.add(new StoredParkHistory(subject, ByteBuffer.wrap(out.toBytes())));
        });
    stored.setParkHistories(sites);
  }
}
