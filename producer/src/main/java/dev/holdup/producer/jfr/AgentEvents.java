package dev.holdup.producer.jfr;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.Look;
import dev.holdup.avro.SeenState;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.ExecutorReading;
import dev.holdup.event.TraceEvent.LockRelease;
import dev.holdup.event.TraceEvent.ThreadSeen;
import dev.holdup.event.TraceEvent.Unpark;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.event.TraceEvent.WaitSum;
import dev.holdup.polling.JavaNames;
import dev.holdup.producer.read.TraceSink;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One chunk's events of Holdup's agent. Whoever wakes a thread that is parked for a lock has just
 * released that lock. The agent knows a lock by its identity hash, which a collection does not
 * change, so a park that has a waker takes that as its lock's id in place of the address.
 */
final class AgentEvents {
  private static final int MAX_WOKEN_THREADS = 1 << 17;
  private static final int MAX_HOOKS = 16;
  private static final int MAX_STACKS = 4096;

  /** A sample of a running thread stands for the time to the next. */
  private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final String BRIDGE_FRAME = "jdk.internal.misc.HoldupBridge.";

  /** An event that is much further out of order would be taken for another recording's. */
  private static final long MAX_BRIEF_WAKE_AGE_NANOS = TimeUnit.SECONDS.toNanos(20);

  /** A waiter that gives up, or is let in beside others, only passes its turn on. */
  private static final Pattern RELAY =
      Pattern.compile(
          "java\\.util\\.concurrent\\.locks\\.\\w+\\."
              + "(cleanQueue|cancelAcquire|signalNextIfShared|signalCowaiters)\\b");

  /**
   * How a park ended. {@code lockId} is 0 unless it was for a lock. If nobody released that, {@code
   * cause} is who still has it, if that is known.
   */
  private record Wake(long timeNanos, ThreadRef cause, long lockId, boolean released) {}

  private final Consumer<TraceEvent> out;
  private final IdentityHashMap<Unpark, Wake> unsorted = new IdentityHashMap<>();
  private final LongObjectHashMap<Wake> byWokenThread = new LongObjectHashMap<>();
  private final LongObjectHashMap<Stack> sampledStacks = new LongObjectHashMap<>();
  private final Map<String, String> problemsByHook = new TreeMap<>();
  private long hooksTurnedOff;
  private long overflows;

  AgentEvents(Consumer<TraceEvent> out) {
    this.out = out;
  }

  void unpark(JfrEvent event) {
    long timeNanos = event.endNanos();
    ThreadRef target = event.thread("target");
    Stack stack = withoutAgent(event.stack());
    boolean byItself = target.isSameThread(event.thread());
    boolean released = !byItself && stack.frames().stream().limit(4).noneMatch(RELAY.asPredicate());
    long lockId =
        JavaNames.isLock(event.className("parkedClass", "")) ? event.number("parkedHash") : 0;
    if (lockId != 0) {
      long ageNanos = event.nanos("sinceBriefWake");
      if (ageNanos > 0 && ageNanos < MAX_BRIEF_WAKE_AGE_NANOS) {
        ThreadRef unknown = ThreadRef.unknownIn(event.processId());
        out.accept(new LockRelease(timeNanos - ageNanos, unknown, lockId, Stack.EMPTY));
      }
      if (released) {
        out.accept(new LockRelease(timeNanos, event.thread(), lockId, stack));
      }
    }
    // A thread that woke by itself says so after its park, which this has to be sorted ahead of.
    Unpark unpark =
        new Unpark(
            timeNanos - (byItself ? event.durationNanos() : 0), event.thread(), target, stack);
    if (unsorted.size() < EventSorter.MAX_EVENTS) {
      ThreadRef cause = released ? event.thread() : event.thread("owner");
      unsorted.put(unpark, new Wake(timeNanos, cause, lockId, released));
      out.accept(unpark);
    } else {
      overflows++;
    }
  }

  void park(JfrEvent event) {
    out.accept(WaitEvents.agentPark(event, withoutAgent(event.stack())));
  }

  /** A stack is spelt out once a second, so just after a chunk has begun it may be unknown. */
  private @Nullable Stack frames(JfrEvent event) {
    String frames = event.text("frames");
    if (!frames.isEmpty()) {
      if (sampledStacks.size() == MAX_STACKS) {
        sampledStacks.clear();
      }
      sampledStacks.put(event.number("framesHash"), parseStack(frames));
    }
    Stack stack = sampledStacks.get(event.number("framesHash"));
    overflows += stack == null ? 1 : 0;
    return stack;
  }

  void virtualThreadMonitorEnter(JfrEvent event) {
    out.accept(
        new Wait(
            event.endNanos(),
            event.thread("waiter"),
            event.durationNanos(),
            SpanKind.MONITOR_ENTER,
            event.className("monitorClass", WaitEvents.UNKNOWN_MONITOR),
            event.number("monitorHash"),
            Objects.requireNonNullElse(frames(event), Stack.EMPTY),
            -1,
            event.thread("previousOwner")));
  }

  void executor(JfrEvent event) {
    out.accept(
        new ExecutorReading(
            event.endNanos(),
            event.thread("worker"),
            (int) event.number("workers"),
            (int) event.number("busyWorkers"),
            (int) event.number("workerLimit"),
            event.number("queuedTasks"),
            event.nanos("queuedFor"),
            event.flag("carriers") ? ExecutorKind.CARRIERS : ExecutorKind.POOL));
  }

  void waitSum(JfrEvent event) {
    String parkedClass = event.text("parkedClass");
    boolean byWaiter = event.flag("byWaiter");
    out.accept(
        new WaitSum(
            event.endNanos(),
            byWaiter ? event.thread() : ThreadRef.unknownIn(event.processId()),
            event.nanos("period"),
            parkedClass.isEmpty() ? SpanKind.MONITOR_ENTER : SpanKind.PARK,
            parkedClass,
            byWaiter ? withoutAgent(event.stack()) : Stack.EMPTY,
            event.nanos("total")));
  }

  void virtualThreadSample(JfrEvent event) {
    Stack stack = frames(event);
    if (stack == null) {
      return;
    }
    SeenState state = SeenState.valueOf(event.text("state"));
    out.accept(
        new ThreadSeen(
            event.endNanos(),
            event.thread("sampledThread"),
            Look.SAMPLE,
            state,
            event.className(
                "parkedClass", state == SeenState.BLOCKED ? WaitEvents.UNKNOWN_MONITOR : ""),
            event.number("parkedHash"),
            stack,
            event.thread("owner"),
            Math.max(state == SeenState.RUNNABLE ? ROUND_NANOS : 0, event.nanos("parkedFor")),
            -1));
  }

  /**
   * The frames above a park are the JDK's own way of parking a virtual thread, but one says that it
   * is pinned.
   */
  private static Stack parseStack(String text) {
    String[] parts = text.split(";");
    List<StackTraceElement> frames = new ArrayList<>();
    for (int i = 0; i + 2 < parts.length; i += 3) {
      if (parts[i].equals(LockSupport.class.getName())) {
        frames.removeIf(frame -> !frame.getMethodName().equals("parkOnCarrierThread"));
      }
      frames.add(
          new StackTraceElement(parts[i], parts[i + 1], null, Integer.parseInt(parts[i + 2])));
    }
    return JavaNames.stack(frames);
  }

  void hookState(JfrEvent event) {
    overflows += Math.max(0, event.number("overflows"));
    String hook = event.text("hook");
    String problem = event.text("problem");
    if (problemsByHook.size() < MAX_HOOKS
        && !problem.equals(problemsByHook.put(hook, problem))
        && !problem.isEmpty()) {
      hooksTurnedOff++;
    }
  }

  /** Takes all events in the order of time, and passes each park on with its waker. */
  void pass(TraceEvent event, Consumer<TraceEvent> next) {
    if (!unsorted.isEmpty() && event instanceof Unpark unpark) {
      if (byWokenThread.size() == MAX_WOKEN_THREADS) {
        overflows++;
        byWokenThread.clear();
      }
      byWokenThread.put(unpark.target().threadId(), unsorted.remove(unpark));
      if (!unpark.target().isSameThread(unpark.thread())) {
        next.accept(unpark);
      }
    } else if (!byWokenThread.isEmpty()
        && event instanceof Wait park
        && park.kind() == SpanKind.PARK) {
      passPark(park, next);
    } else {
      next.accept(event);
    }
  }

  private void passPark(Wait park, Consumer<TraceEvent> next) {
    Wake wake = byWokenThread.remove(park.thread().threadId());
    if (wake == null || wake.timeNanos() < park.timeNanos() - park.durationNanos()) {
      next.accept(park);
      return;
    }
    if (!wake.released() && wake.lockId() != 0 && !wake.cause().isNone()) {
      // To blame, a release says who had the lock up to that moment.
      next.accept(new LockRelease(park.timeNanos(), wake.cause(), wake.lockId(), Stack.EMPTY));
    }
    next.accept(
        new Wait(
            park.timeNanos(),
            park.thread(),
            park.durationNanos(),
            park.kind(),
            park.lockClass(),
            wake.lockId() != 0 ? wake.lockId() : park.lockId(),
            park.stack(),
            park.timeoutNanos(),
            wake.cause()));
  }

  void stateTo(TraceSink sink) {
    problemsByHook.forEach(
        (hook, problem) -> {
          sink.setting("agent's hook for " + hook, problem.isEmpty() ? "on" : "off");
          if (!problem.isEmpty()) {
            sink.blindSpot("The agent's hook for " + hook + " went off: " + problem + ".");
          }
        });
    sink.count("agentHooksOff", hooksTurnedOff);
    sink.count("agentOverflows", overflows);
    hooksTurnedOff = 0;
    overflows = 0;
  }

  private static Stack withoutAgent(Stack stack) {
    List<String> frames = stack.frames();
    for (int i = 0; i < frames.size(); i++) {
      if (frames.get(i).startsWith(BRIDGE_FRAME)) {
        return Stack.of(frames.subList(i + 1, frames.size()));
      }
    }
    return stack;
  }
}
