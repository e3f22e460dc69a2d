package dev.holdup.topology.waits;

import dev.holdup.avro.DeadlockEdge;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.store.StoredBlockedThread;
import dev.holdup.avro.store.StoredWaits;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.event.TraceEvent.WaitSample;
import dev.holdup.topology.analysis.Findings;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.rules.Threshold;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.Values;
import dev.holdup.wire.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The threads that are waiting for a lock now, known from open spans or from samples: who is stuck,
 * and who is deadlocked.
 */
final class BlockedThreads {
  private static final int MAX_THREADS = 4096;
  private static final int MAX_CYCLE_EDGES = 16;
  private static final int MAX_EDGE_FRAMES = 32;
  private static final long FROM_DUMP = -1;
  private static final long FROM_OPEN_SPAN = -2;

  private final Findings findings;
  private final Map<Long, Blocked> byThread = new LinkedHashMap<>();
  private final Map<String, Integer> stuckBySubject = new HashMap<>();
  private Set<String> deadlocks;

  /** No open span becomes stuck before this time. */
  private long nextDueNanos = Long.MIN_VALUE;

  BlockedThreads(Findings findings, WaitSites sites, StoredWaits stored) {
    this.findings = findings;
    deadlocks = new TreeSet<>(stored.getDeadlocks());
    for (StoredBlockedThread state : stored.getBlocked()) {
      Stack stack = Stack.of(findings.stacks().frames(state.getStack()));
      Blocked blocked =
          new Blocked(
              Values.thread(state.getThread()),
              sites.of(state.getLockClass(), stack),
              stack,
              state.getProgress(),
              state.getSinceNanos());
      blocked.owner = new Holder(Values.thread(state.getOwner()), state.getOwnerStack());
      blocked.samples = state.getSamples();
      blocked.sampledThisRound = state.getSampledThisRound();
      blocked.stuck = state.getStuck();
      byThread.put(blocked.thread.key(), blocked);
      if (blocked.stuck) {
        stuckBySubject.merge(blocked.site.subject().name(), 1, Integer::sum);
      }
    }
  }

  /** A wait inside another, as for a mutex's own spinlock, leaves the outer one in place. */
  void opened(WaitBegin begin, WaitSite site, Holder owner) {
    Blocked blocked =
        byThread.containsKey(begin.thread().key())
            ? null
            : add(begin, site, begin.stack(), FROM_OPEN_SPAN);
    if (blocked != null) {
      blocked.owner = owner;
      nextDueNanos = Math.min(nextDueNanos, dueNanos(blocked));
    }
  }

  void closed(WaitBegin begin, long timeNanos) {
    Blocked blocked = byThread.get(begin.thread().key());
    if (blocked != null
        && blocked.progress == FROM_OPEN_SPAN
        && blocked.sinceNanos == begin.timeNanos()) {
      if (blocked.stuck) {
        reportStuck(blocked, timeNanos);
      }
      remove(blocked, timeNanos);
      if (blocked.stuck) {
        findDeadlocks(timeNanos);
      }
    }
  }

  /** A dump has no count of waits, so only a finished wait shows that its thread has moved on. */
  void finishedWait(ThreadRef thread, long timeNanos) {
    Blocked blocked = byThread.isEmpty() ? null : byThread.get(thread.key());
    if (blocked != null && blocked.progress == FROM_DUMP && timeNanos > blocked.sinceNanos) {
      remove(blocked, timeNanos);
    }
  }

  void sampled(WaitSample sample, WaitSite site, Holder owner) {
    long progress = Math.max(sample.progress(), FROM_DUMP);
    Blocked blocked = byThread.get(sample.thread().key());
    if (blocked != null
        && !(blocked.progress == progress
            && blocked.site.subject().equals(site.subject())
            && blocked.sinceNanos <= sample.timeNanos())) {
      remove(blocked, sample.timeNanos());
      blocked = null;
    }
    if (blocked == null) {
      blocked = add(sample, site, sample.stack(), progress);
    }
    if (blocked != null) {
      blocked.owner = owner;
      blocked.samples++;
      blocked.sampledThisRound = true;
      if (sample.timeNanos() >= dueNanos(blocked)) {
        reportStuck(blocked, sample.timeNanos());
      }
    }
  }

  void roundEnded(long timeNanos) {
    for (Blocked blocked : List.copyOf(byThread.values())) {
      if (!blocked.sampledThisRound && blocked.progress != FROM_OPEN_SPAN) {
        remove(blocked, timeNanos);
      }
      blocked.sampledThisRound = false;
    }
    findDeadlocks(timeNanos);
  }

  /**
   * Reports each open span at the moment when it became stuck, so that the result does not depend
   * on when this is called.
   */
  void advanceTo(long timeNanos) {
    if (timeNanos < nextDueNanos) {
      return;
    }
    nextDueNanos = Long.MAX_VALUE;
    for (Blocked blocked : byThread.values()) {
      if (blocked.progress == FROM_OPEN_SPAN && !blocked.stuck) {
        long dueNanos = dueNanos(blocked);
        if (dueNanos > timeNanos) {
          nextDueNanos = Math.min(nextDueNanos, dueNanos);
        } else {
          reportStuck(blocked, dueNanos);
          if (!blocked.owner.thread().isNone()) {
            findDeadlocks(dueNanos);
          }
        }
      }
    }
  }

  boolean mayBecomeStuck() {
    return nextDueNanos != Long.MAX_VALUE;
  }

  /** Brings the incidents of open spans up to date with how long those have lasted. */
  void extendStuck(long timeNanos) {
    if (!stuckBySubject.isEmpty()) {
      byThread.values().stream()
          .filter(blocked -> blocked.stuck && blocked.progress == FROM_OPEN_SPAN)
          .forEach(blocked -> reportStuck(blocked, timeNanos));
    }
  }

  private long dueNanos(Blocked blocked) {
    double least = findings.thresholds().of(Rule.STUCK_THREAD).least();
    return least == Threshold.NEVER ? Long.MAX_VALUE : blocked.sinceNanos + (long) least;
  }

  private void reportStuck(Blocked blocked, long timeNanos) {
    findings
        .incidents()
        .report(
            new Breach(
                    Rule.STUCK_THREAD,
                    blocked.site.subject(),
                    timeNanos,
                    timeNanos - blocked.sinceNanos)
                .on(blocked.thread, blocked.stack.frames())
                .heldBy(
                    blocked.owner.thread().displayName(),
                    () -> findings.stacks().frames(blocked.owner.stack()))
                .counted(!blocked.stuck));
    if (!blocked.stuck) {
      blocked.stuck = true;
      stuckBySubject.merge(blocked.site.subject().name(), 1, Integer::sum);
    }
  }

  private @Nullable Blocked add(TraceEvent event, WaitSite site, Stack stack, long progress) {
    if (byThread.size() == MAX_THREADS) {
      findings.count(Counter.UNWATCHED_WAITS, 1);
      return null;
    }
    Blocked blocked = new Blocked(event.thread(), site, stack, progress, event.timeNanos());
    byThread.put(event.thread().key(), blocked);
    return blocked;
  }

  private void remove(Blocked blocked, long timeNanos) {
    byThread.remove(blocked.thread.key());
    String subject = blocked.site.subject().name();
    if (blocked.stuck
        && stuckBySubject.compute(
                subject, (unused, count) -> count == null || count == 1 ? null : count - 1)
            == null) {
      findings.incidents().release(Rule.STUCK_THREAD, subject, timeNanos, Resolution.RECOVERED);
    }
  }

  private void findDeadlocks(long timeNanos) {
    Set<String> found = new TreeSet<>();
    Set<Blocked> visited = new HashSet<>();
    for (Blocked start : byThread.values()) {
      List<Blocked> path = new ArrayList<>();
      Blocked at = start;
      while (at != null && at.isSettled() && visited.add(at)) {
        path.add(at);
        at = at.owner.thread().isNone() ? null : byThread.get(at.owner.thread().key());
      }
      int cycleStart = path.indexOf(at);
      if (cycleStart >= 0) {
        found.add(reportDeadlock(path.subList(cycleStart, path.size()), timeNanos));
      }
    }
    deadlocks.stream()
        .filter(subject -> !found.contains(subject))
        .forEach(
            subject ->
                findings
                    .incidents()
                    .release(Rule.DEADLOCK, subject, timeNanos, Resolution.RECOVERED));
    deadlocks = found;
  }

  /**
   * The subject names locks and sites but no threads, so that it is the same in every process with
   * this bug.
   */
  private String reportDeadlock(List<Blocked> cycle, long timeNanos) {
    String subject =
        Limits.shorten(
            cycle.stream()
                .map(blocked -> blocked.site.subject().name())
                .distinct()
                .sorted()
                .collect(Collectors.joining(" and ")));
    List<DeadlockEdge> edges = cycle.stream().limit(MAX_CYCLE_EDGES).map(Blocked::edge).toList();
    long formedNanos = cycle.stream().mapToLong(blocked -> blocked.sinceNanos).max().orElseThrow();
    findings
        .incidents()
        .report(
            new Breach(
                    Rule.DEADLOCK,
                    Subject.named(subject),
                    timeNanos,
                    Math.max(0, timeNanos - formedNanos))
                .on(cycle.get(0).thread, cycle.get(0).stack.frames())
                .inCycle(cycle.stream().map(blocked -> blocked.thread).toList(), edges)
                .counted(!deadlocks.contains(subject)));
    return subject;
  }

  void save(StoredWaits stored) {
    stored.setDeadlocks(List.copyOf(deadlocks));
    stored.setBlocked(
        byThread.values().stream()
            .map(
                blocked ->
                    new StoredBlockedThread(
                        Values.stored(blocked.thread),
                        blocked.site.lockClass(),
                        findings.stacks().keep(blocked.stack),
                        Values.stored(blocked.owner.thread()),
                        blocked.owner.stack(),
                        blocked.progress,
                        blocked.sinceNanos,
                        blocked.samples,
                        blocked.sampledThisRound,
                        blocked.stuck))
            .toList());
  }

  private static final class Blocked {
    final ThreadRef thread;
    final WaitSite site;
    final Stack stack;
    final long progress;
    final long sinceNanos;
    Holder owner = Holder.UNKNOWN;
    int samples;
    boolean sampledThisRound;
    boolean stuck;

    Blocked(ThreadRef thread, WaitSite site, Stack stack, long progress, long sinceNanos) {
      this.thread = thread;
      this.site = site;
      this.stack = stack;
      this.progress = progress;
      this.sinceNanos = sinceNanos;
    }

    /**
     * A dump is one instant. A poll or an open span can show a cycle that a timed lock attempt is
     * about to break.
     */
    boolean isSettled() {
      return progress == FROM_DUMP || (progress == FROM_OPEN_SPAN ? stuck : samples >= 2);
    }

    DeadlockEdge edge() {
      return new DeadlockEdge(
          thread.displayName(),
          site.lockClass(),
          owner.thread().displayName(),
          stack.frames().subList(0, Math.min(stack.frames().size(), MAX_EDGE_FRAMES)));
    }
  }
}
