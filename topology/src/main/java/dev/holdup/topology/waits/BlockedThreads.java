package dev.holdup.topology.waits;

import static dev.holdup.topology.waits.Blocked.FROM_DUMP;
import static dev.holdup.topology.waits.Blocked.FROM_OPEN_SPAN;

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
import dev.holdup.topology.rules.Threshold;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.Values;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The threads that are waiting for a lock now, known from open spans or from samples, and the rule
 * {@code stuck_thread}.
 */
final class BlockedThreads {
  private static final int MAX_THREADS = 4096;
  private final Findings findings;
  private final Map<Long, Blocked> byThread = new LinkedHashMap<>();
  private final Map<String, Integer> stuckBySubject = new HashMap<>();
  private final Deadlocks deadlocks;

  /** No open span becomes stuck before this time. */
  private long nextDueNanos = Long.MIN_VALUE;

  BlockedThreads(Findings findings, WaitSites sites, StoredWaits stored) {
    this.findings = findings;
    deadlocks = new Deadlocks(findings, stored.getDeadlocks());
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
        deadlocks.find(byThread, timeNanos);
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
    deadlocks.find(byThread, timeNanos);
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
            deadlocks.find(byThread, dueNanos);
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

  void save(StoredWaits stored) {
    stored.setDeadlocks(deadlocks.save());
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
}
