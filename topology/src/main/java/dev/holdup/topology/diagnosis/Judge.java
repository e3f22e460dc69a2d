package dev.holdup.topology.diagnosis;

import dev.holdup.avro.store.diagnosis.Crowd;
import dev.holdup.avro.store.diagnosis.Doing;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Fullness;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.KnownExecutor;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.sites.Trait;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when stays that only may be hold-ups are an outage. One slow call is none: it takes a
 * full pool, an event loop, several threads at once, or a very long time.
 */
final class Judge {
  static final int CROWD = 3;

  /** Threads that are stuck, or a pool that is full, for this long are critical. */
  private static final long CRITICAL_NANOS = 10 * Stay.SECOND_NANOS;

  /**
   * One thread alone must be stuck this many times over: in a socket, which may be a long poll, and
   * elsewhere.
   */
  private static final int LONG_POLL_FACTOR = 20;

  private static final int LONE_WORK_FACTOR = 5;

  /** An executor is read every second, and a live source's readings come up to two seconds late. */
  static final long READING_HOLDS_NANOS = 4 * Stay.SECOND_NANOS;

  private static final int FULL_PERCENT = 80;
  private static final int MAX_FULL_FAMILIES = 32;

  /** What is known of why threads wait. */
  enum Explanation {
    NONE,
    /** Their waits end, although nobody seems to have what they wait for. */
    WOKEN,
    HOLDER;

    /** Whoever gives a signal is a cause of the wait for it, but need not hold anything. */
    static Explanation of(Finding finding, Stay stay) {
      boolean hasHolder =
          finding.getCauses().stream()
              .anyMatch(
                  cause ->
                      !stay.awaitsSignal()
                          || Affinity.provesHeldUp(
                              stay, cause.getPlace(), cause.getLongestNanos()));
      return hasHolder ? HOLDER : finding.getLastWakeNanos() != 0 ? WOKEN : NONE;
    }
  }

  private final Reporter reporter;
  private final Families families;
  private final List<Fullness> fullness;

  Judge(Reporter reporter, Families families, List<Fullness> fullness) {
    this.reporter = reporter;
    this.families = families;
    this.fullness = fullness;
  }

  boolean isStuck(long nanos) {
    return reporter.thresholds().fires(Rule.STUCK_THREAD, nanos);
  }

  /**
   * Twice as long as makes a thread stuck: what it takes where stacks and timing are all the
   * evidence.
   */
  boolean isLongStuck(long nanos) {
    return isStuck(nanos / 2);
  }

  /**
   * {@code crowd} threads were at once in stays of a second or more, and {@code longCrowd} long
   * stuck.
   */
  boolean isOutage(Stay longest, int crowd, int longCrowd, Explanation explanation) {
    if (longest.has(Trait.EVENT_LOOP)) {
      return reporter.thresholds().fires(Rule.EVENT_LOOP_BLOCKED, longest.durationNanos());
    }
    // There are only as many carriers as cores, so a few such calls stop every virtual thread.
    if (longest.has(Trait.PINNED) && longest.hold() == Hold.CALL) {
      return isLongStuck(longest.durationNanos());
    }
    boolean hasHolder = explanation == Explanation.HOLDER;
    // Waits for something scarce come in pieces: they time out, or all are woken for one to win.
    if (longest.hold() == Hold.PERMIT) {
      // Permits that nobody has have leaked, unless they keep coming: then they signal work.
      return (hasHolder || longest.hasTask())
          ? crowd >= CROWD
          : explanation == Explanation.NONE && longCrowd >= CROWD;
    }
    if (hasHolder && (longest.hold() == Hold.FUTURE || longest.awaitsSignal())) {
      return crowd >= CROWD && (longest.hold() == Hold.AWAIT || isStuck(longest.durationNanos()));
    }
    if (longest.hold() == Hold.FUTURE) {
      return !longest.timed()
          && longCrowd >= CROWD
          && (longest.serves() || outlastsLongPolls(longest));
    }
    return longest.serves()
        && longest.hold() == Hold.CALL
        && longest.isIo()
        && (longCrowd >= CROWD
            || (longest.place().getDoing() == Doing.FILE
                ? isStuck(longest.durationNanos() / LONE_WORK_FACTOR)
                : outlastsLongPolls(longest)));
  }

  boolean outlastsLongPolls(Stay stay) {
    return isStuck(stay.durationNanos() / LONG_POLL_FACTOR);
  }

  /**
   * A recording shows no waits that never end, so this may be all there is to see of a lock's
   * holder.
   */
  boolean computesTooLong(Stay stay) {
    return stay.has(Trait.REQUEST) && isStuck(stay.durationNanos() / LONE_WORK_FACTOR);
  }

  /** Makes an alarm critical once a thread has been stuck, or a pool empty, for long enough. */
  static void escalate(Finding finding, Stay stay) {
    long nanos = stay.hold() == Hold.POOL ? stay.endNanos() - finding.getUnbrokenFromNanos() : 0;
    if (Tally.isAlarmed(finding) && Math.max(nanos, stay.durationNanos()) >= CRITICAL_NANOS) {
      finding.setCritical(true);
    }
  }

  /** Reports the rule about event loops, if this stay breaks it. */
  void checkEventLoop(Finding finding, Stay stay, boolean isNew) {
    if (stay.has(Trait.EVENT_LOOP)) {
      raise(
          finding,
          Rule.EVENT_LOOP_BLOCKED,
          stay.breach(Rule.EVENT_LOOP_BLOCKED, stay.subject(), stay.durationNanos()).counted(isNew),
          stay.endNanos(),
          stay.durationNanos());
    }
  }

  /**
   * Whether it keeps a worker from its pool's other tasks. A consumer that polls for ever in its
   * one task does not, so a pool that serves no requests must have been seen to finish tasks, or to
   * have tasks queued.
   */
  boolean occupiesWorker(Stay stay) {
    if (stay.hold() == Hold.PINNED
        || stay.has(Trait.VIRTUAL)
        || stay.has(Trait.EVENT_LOOP)
        || !(stay.has(Trait.REQUEST) || stay.has(Trait.WORKER))) {
      return false;
    }
    if (stay.isAlwaysHeldUp() || stay.serves()) {
      return stay.isAlwaysHeldUp() || stay.mayBeHeldUp();
    }
    // A bare socket with many peers is a server's, waiting for its clients to speak.
    boolean mayBeInbound =
        stay.place().getDoing() == Doing.SOCKET
            && !stay.has(Trait.CLIENT)
            && families.targetOf(stay.place()).isEmpty();
    // A batch job keeps its pool full of calls, and nobody is the worse for it until they hang.
    boolean makesHeadway = stay.hold() == Hold.CALL && !isStuck(stay.durationNanos());
    boolean othersWait = queuedTasks(Families.nameOf(stay.trail().getName()), stay.endNanos()) > 0;
    return stay.mayBeHeldUp()
        && (othersWait || (stay.has(Trait.IN_TASK) && !mayBeInbound))
        && !makesHeadway;
  }

  boolean isFull(String family, int heldUp, long atNanos) {
    int size = size(family);
    return size >= CROWD
        && !hasRoom(family, atNanos)
        && 100L * Math.min(heldUp, size) >= (long) FULL_PERCENT * size;
  }

  /**
   * Whether its executor is known to have a free worker, to be able to grow, or to have no work
   * queued.
   */
  boolean hasRoom(String family, long atNanos) {
    KnownExecutor executor = families.executor(family);
    return executor != null
        && (executor.getFullNanos() == 0
            || atNanos - executor.getFullNanos() > READING_HOLDS_NANOS);
  }

  /** 0 if that is not known. */
  private long queuedTasks(String family, long atNanos) {
    KnownExecutor executor = families.executor(family);
    return executor == null || hasRoom(family, atNanos)
        ? 0
        : Math.max(0, executor.getQueuedTasks());
  }

  private int size(String family) {
    KnownExecutor executor = families.executor(family);
    return executor == null ? families.size(family) : executor.getWorkerLimit();
  }

  /** Takes a finished stay of a second or more. */
  void occupied(Finding finding, Stay stay) {
    String family = Families.nameOf(stay.trail().getName());
    Fullness pool = occupiesWorker(stay) && size(family) >= CROWD ? fullnessOf(family) : null;
    if (pool != null) {
      Crowd crowd = pool.getCrowd();
      int heldUp = Tally.join(crowd, stay);
      // Of the findings that fill a pool, only the largest is to blame for it.
      if (isFull(family, heldUp, crowd.getAtNanos())
          && 2 * finding.getCrowd().getSize() >= heldUp) {
        full(finding, stay, heldUp, crowd.getLatestStartNanos(), crowd.getAtNanos());
      }
    }
  }

  /** Says that this many of the stay's family were held up throughout these times. */
  void full(Finding finding, Stay stay, int heldUp, long fromNanos, long untilNanos) {
    String family = Families.nameOf(stay.trail().getName());
    Fullness pool = fullnessOf(family);
    if (pool == null) {
      return;
    }
    boolean isNew = fromNanos - pool.getUntilNanos() > stay.durationNanos() + Stay.SECOND_NANOS;
    pool.setFromNanos(isNew ? fromNanos : Math.min(fromNanos, pool.getFromNanos()));
    pool.setUntilNanos(Math.max(untilNanos, pool.getUntilNanos()));
    long fullNanos = pool.getUntilNanos() - pool.getFromNanos();
    int size = size(family);
    String share =
        (heldUp >= size ? "all " : heldUp + " of ")
            + size
            + " workers of "
            + Wording.family(family);
    Breach breach =
        stay.breach(Rule.WORKERS_HELD_UP, Subject.named(Wording.family(family)), fullNanos)
            .describedAs(share)
            .counted(isNew);
    if (raise(finding, Rule.WORKERS_HELD_UP, breach, stay.endNanos(), fullNanos)
        || fullNanos == 0) {
      if (heldUp >= size || !finding.getRemark().startsWith("all ")) {
        long queued = queuedTasks(family, untilNanos);
        finding.setRemark(
            share
                + (heldUp >= size ? " are held up" : " are held up at once")
                + (queued == 0
                    ? ""
                    : queued == 1 ? ", with 1 task queued" : ", with " + queued + " tasks queued"));
      }
    }
  }

  private boolean raise(Finding finding, Rule rule, Breach breach, long timeNanos, long nanos) {
    if (!reporter.thresholds().fires(rule, nanos)) {
      return false;
    }
    Tally.explains(finding, rule, reporter.report(breach));
    Tally.alarm(finding, timeNanos, (double) nanos >= reporter.thresholds().of(rule).critical());
    return true;
  }

  private @Nullable Fullness fullnessOf(String family) {
    for (Fullness pool : fullness) {
      if (pool.getFamily().equals(family)) {
        return pool;
      }
    }
    if (fullness.size() == MAX_FULL_FAMILIES) {
      reporter.unwatched();
      return null;
    }
    fullness.add(new Fullness(family, Tally.noCrowd(), 0L, 0L));
    return fullness.get(fullness.size() - 1);
  }

  /** Returns whether anything was forgotten. */
  boolean prune(long nowNanos) {
    return fullness.removeIf(
        pool ->
            Math.max(pool.getUntilNanos(), pool.getCrowd().getAtNanos())
                < nowNanos - 2 * Episodes.QUIET_NANOS);
  }
}
