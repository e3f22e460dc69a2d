package dev.holdup.producer.jfr;

import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.DumpEnd;
import dev.holdup.event.TraceEvent.SampleEnd;
import dev.holdup.polling.Observation;
import dev.holdup.polling.Observation.Kind;
import dev.holdup.polling.Recent;
import dev.holdup.polling.ThreadPoller;
import dev.holdup.producer.read.Observations;
import dev.holdup.producer.read.TraceSink;
import dev.holdup.wire.Limits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One chunk's events of the agent's sampler of platform threads. They become the trace events that
 * polling over JMX gives. The sampler spells out a stack only once, and the recorder can write that
 * event after others that refer to it, so observations wait for the end of their segment.
 */
final class SamplerEvents {
  private static final int MAX_STACKS = 4096;
  private static final int MAX_MOMENTS = 64;
  private static final int MAX_UNJOINED = 100_000;

  /** The thread that the agent has while a watcher is attached. */
  private static final String LEASE_THREAD = "holdup-lease";

  /** An observation that still lacks its stacks. */
  private record Unjoined(Observation found, long moment, long stackId, long ownerStackId) {}

  private final SampledThreads threads;
  private final Consumer<TraceEvent> out;
  private final Map<Long, Stack> stacks = new Recent<>(MAX_STACKS);
  private final Map<Long, Long> timesByMoment = new Recent<>(MAX_MOMENTS);
  private final List<Unjoined> unjoined = new ArrayList<>();
  private final List<TraceEvent> unjoinedDumps = new ArrayList<>();
  private boolean sampling;
  private boolean sampledInSegment;
  private boolean everSampled;
  private String error = "";
  private long errors;
  private long deferredChecks;
  private long withoutStack;
  private long ownEvents;

  SamplerEvents(SampledThreads threads, Consumer<TraceEvent> out) {
    this.threads = threads;
    this.out = out;
    threads.chunkBegins();
  }

  void observation(JfrEvent event) {
    if (!threads.isWanted()) {
      return;
    }
    sampling = true;
    sampledInSegment = true;
    everSampled = true;
    // One time for the whole moment, so that nothing changes the order of its observations.
    long timeNanos =
        timesByMoment.computeIfAbsent(
                event.number("moment"), moment -> event.endNanos() - event.nanos("age"))
            + event.number("position");
    Observation found =
        new Observation(
            Kind.valueOf(event.text("kind")),
            timeNanos,
            thread(event, "threadId", "threadName"),
            Thread.State.valueOf(event.text("state")),
            event.text("lock"),
            Stack.EMPTY,
            thread(event, "ownerId", "ownerName"),
            Stack.EMPTY,
            event.nanos("lasted"),
            event.number("progress"));
    // A malformed field must fail here, where it is counted, and not when it is joined.
    Observations.toEvent(found);
    unjoined.add(
        new Unjoined(
            found,
            event.number("moment"),
            learnStack(event, "stackId", "frames"),
            learnStack(event, "ownerStackId", "ownerFrames")));
    if (unjoined.size() == MAX_UNJOINED) {
      join();
    }
  }

  private static ThreadRef thread(JfrEvent event, String idField, String nameField) {
    long id = event.number(idField);
    return id < 0 ? ThreadRef.NONE : new ThreadRef(event.processId(), id, event.text(nameField));
  }

  private long learnStack(JfrEvent event, String idField, String framesField) {
    String frames = event.text(framesField);
    if (!frames.isEmpty()) {
      stacks.put(
          event.number(idField), Stack.of(frames.lines().limit(Limits.MAX_STACK_FRAMES).toList()));
    }
    return event.number(idField);
  }

  void state(JfrEvent event) {
    if (!threads.isWanted()) {
      return;
    }
    deferredChecks += Math.max(0, event.number("deferredChecks"));
    threads.sawParks(event.number("fastestParksPerSecond"));
    if (!event.text("error").isEmpty()) {
      errors++;
      error = event.text("error");
    }
    // A live source is ending, or its sampler will start afresh. No wait was seen to end.
    if (sampling && !event.flag("sampling") && !threads.isLive()) {
      out.accept(new SampleEnd(event.endNanos(), ThreadRef.NONE));
      out.accept(new DumpEnd(event.endNanos(), ThreadRef.NONE));
    }
    sampling = event.flag("sampling");
    sampledInSegment |= sampling;
    everSampled |= sampling;
  }

  /** Emits the observations so far. */
  void join() {
    Set<Long> incompleteMoments = new HashSet<>();
    for (Unjoined next : unjoined) {
      Observation found = next.found();
      Stack stack = next.stackId() == 0 ? Stack.EMPTY : stacks.get(next.stackId());
      if (stack == null) {
        withoutStack++;
        incompleteMoments.add(next.moment());
      } else if (found.kind() == Kind.NO_OTHER_WAITERS
          ? !incompleteMoments.contains(next.moment())
          : !found.lock().startsWith("jdk.jfr.internal.")) {
        Stack ownerStack = stacks.getOrDefault(next.ownerStackId(), Stack.EMPTY);
        out.accept(Observations.toEvent(found.withStacks(stack, ownerStack)));
      }
    }
    unjoined.clear();
    if (!sampledInSegment && !threads.isLive()) {
      unjoinedDumps.forEach(out);
    }
    unjoinedDumps.clear();
    sampledInSegment = sampling;
  }

  /**
   * Takes one of the recorder's thread dumps, which is of use only while the sampler is off. It
   * knows fewer owners, and would replace what the sampler has said once and does not repeat.
   */
  void threadDump(List<TraceEvent> events) {
    if (unjoinedDumps.size() + events.size() > MAX_UNJOINED) {
      join();
    }
    unjoinedDumps.addAll(events);
  }

  boolean hasSampled() {
    return everSampled;
  }

  /** Takes all events in the order of time, and passes on all but repeats and the agent's own. */
  void pass(TraceEvent event, Consumer<TraceEvent> next) {
    threads.restateIfDue(event.timeNanos(), next);
    if (isAgents(event.thread())) {
      ownEvents++;
    } else if (everSampled || threads.isLive()) {
      threads.pass(event, next);
    } else {
      next.accept(event);
    }
  }

  private static boolean isAgents(ThreadRef thread) {
    return isAgentThread(thread.name());
  }

  static boolean isAgentThread(String name) {
    return name.startsWith(ThreadPoller.AGENT_THREAD) || name.equals(LEASE_THREAD);
  }

  void stateTo(TraceSink sink) {
    if (errors > 0) {
      sink.blindSpot("The agent's sampler failed, and started again after 5 s: " + error + ".");
    }
    sink.count("agentSamplerErrors", errors);
    sink.count("deferredThreadChecks", deferredChecks);
    sink.count("agentSamplesWithoutStack", withoutStack);
    sink.count("ownThreadEvents", ownEvents);
    errors = 0;
    deferredChecks = 0;
    withoutStack = 0;
    ownEvents = 0;
  }
}
