package dev.holdup.it.dashboard;

import dev.holdup.avro.AllocationChange;
import dev.holdup.avro.CodeCacheState;
import dev.holdup.avro.CompilationResult;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.InliningDecision;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.it.Pipeline;
import dev.holdup.producer.publish.SourceOptions;
import dev.holdup.producer.read.TraceSink;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;

/** Recordings of 100 s with known contents, made years ago. */
final class Scenes {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1_000 * MILLI;
  static final long NOON = Instant.parse("2020-03-01T12:00:00Z").getEpochSecond() * SECOND;
  static final String MARKUP = "<img src=x onerror=alert(1)>";

  private static boolean published;

  private Scenes() {}

  /** Two versions of the service "till", and a source in which every name is markup. */
  static synchronized void publishOnce() {
    if (!published) {
      publish(
          "till-1", Map.of("service", "till", "version", "1"), trace -> till(trace, 300 * MILLI));
      publish(
          "till-2", Map.of("service", "till", "version", "2"), trace -> till(trace, 3 * SECOND));
      publish("markup", MARKUP, Map.of("team", MARKUP), Scenes::markup);
      published = true;
    }
  }

  static void publish(String id, Map<String, String> labels, Consumer<TraceSink> events) {
    publish(id, id, labels, events);
  }

  private static void publish(
      String id, String name, Map<String, String> labels, Consumer<TraceSink> events) {
    Pipeline.shared()
        .publish(
            new SourceOptions(id, name, "test", labels, false, false),
            trace -> {
              trace.wallClock(0);
              trace.covers(NOON);
              events.accept(trace);
              trace.covers(NOON + 100 * SECOND);
            });
  }

  /** One wait for the ledger, which ends at 10 s, and 200 ms for the cart in every version. */
  static void till(TraceSink trace, long ledgerNanos) {
    ThreadRef checkout = new ThreadRef(1, 1, "checkout");
    contend(
        trace,
        NOON + 10 * SECOND,
        ledgerNanos,
        "till.Ledger",
        checkout,
        "till.Orders.post:12",
        new ThreadRef(1, 2, "exporter"),
        "till.Export.run:40");
    contend(
        trace,
        NOON + 50 * SECOND,
        200 * MILLI,
        "till.Cart",
        checkout,
        "till.Cart.add:7",
        new ThreadRef(1, 3, "auditor"),
        "till.Audit.scan:9");
    trace.event(
        new TraceEvent.Wait(
            NOON + 90 * SECOND,
            new ThreadRef(1, 4, "pool-1"),
            60 * SECOND,
            SpanKind.PARK,
            "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",
            0,
            Stack.of(
                "java.util.concurrent.LinkedBlockingQueue.take",
                "java.util.concurrent.ThreadPoolExecutor.getTask"),
            -1,
            ThreadRef.NONE));
    for (int i = 0; i < 3; i++) {
      trace.event(
          new TraceEvent.Interval(
              NOON + (91 + i) * SECOND, checkout, MILLI, SpanKind.CALL, "often", Stack.EMPTY));
    }
    trace.event(
        new TraceEvent.Interval(
            NOON + 95 * SECOND, checkout, 40 * MILLI, SpanKind.CALL, "slow", Stack.EMPTY));
  }

  private static void contend(
      TraceSink trace,
      long endNanos,
      long nanos,
      String lock,
      ThreadRef waiter,
      String site,
      ThreadRef holder,
      String holderSite) {
    long lockId = endNanos / SECOND;
    trace.event(
        new TraceEvent.LockRelease(
            endNanos - 1000, holder, lockId, Stack.of(holderSite, "java.lang.Thread.run")));
    trace.event(
        new TraceEvent.Wait(
            endNanos,
            waiter,
            nanos,
            SpanKind.MONITOR_ENTER,
            lock,
            lockId,
            Stack.of(site, "java.lang.Thread.run"),
            -1,
            holder));
  }

  /** Something for every panel: a wait that a pause explains, a deadlock, and all the rest. */
  private static void markup(TraceSink trace) {
    ThreadRef one = new ThreadRef(1, 1, MARKUP);
    ThreadRef other = new ThreadRef(1, 2, MARKUP + "2");
    Stack stack = Stack.of(MARKUP);
    long at = NOON + 10 * SECOND;
    contend(trace, at, SECOND, MARKUP, one, MARKUP, other, MARKUP);
    trace.event(
        new TraceEvent.GcInterval(
            at - 60 * MILLI,
            one,
            200 * MILLI,
            SpanKind.GC_PHASE,
            MARKUP,
            MARKUP,
            MARKUP,
            1,
            GcMode.PAUSED));
    trace.event(
        new TraceEvent.GcInterval(
            at - 50 * MILLI,
            one,
            900 * MILLI,
            SpanKind.GC_PAUSE,
            MARKUP,
            MARKUP,
            MARKUP,
            0,
            GcMode.PAUSED));
    at += 20 * SECOND;
    trace.event(
        new TraceEvent.GcInterval(
            at, one, 5 * SECOND, SpanKind.GC_PHASE, MARKUP, MARKUP, MARKUP, 0, GcMode.CONCURRENT));
    trace.event(new TraceEvent.HeapSize(at, one, MARKUP, 1 << 20, 1 << 21));
    trace.event(
        new TraceEvent.Allocation(at, one, AllocationChange.CREATED, MARKUP, MARKUP, 0, 4096, -1));
    trace.event(
        new TraceEvent.Inlining(
            at - 1, one, 1, MARKUP, MARKUP, InliningDecision.REFUSED, MARKUP, 3));
    trace.event(
        new TraceEvent.Compilation(
            at, one, MILLI, 1, MARKUP, 4, CompilationResult.SUCCEEDED, 100, 0));
    trace.event(new TraceEvent.CodeCache(at, one, MARKUP, CodeCacheState.AVAILABLE, 100, 400, 1));
    trace.event(new TraceEvent.Interval(at, one, 2 * MILLI, SpanKind.WORK_DELAY, MARKUP, stack));
    trace.event(
        new TraceEvent.Interval(at + SECOND, one, 7 * MILLI, SpanKind.WORK_RUN, MARKUP, stack));
    for (long sampleAt : new long[] {NOON + 90 * SECOND, NOON + 95 * SECOND}) {
      trace.event(
          new TraceEvent.WaitSample(
              sampleAt, one, SpanKind.MONITOR_ENTER, MARKUP, stack, other, stack, 1));
      trace.event(
          new TraceEvent.WaitSample(
              sampleAt, other, SpanKind.MONITOR_ENTER, MARKUP, stack, one, stack, 1));
      trace.event(new TraceEvent.SampleEnd(sampleAt, ThreadRef.NONE));
    }
    trace.setting(MARKUP, MARKUP);
    trace.blindSpot(MARKUP);
    trace.damage(MARKUP);
  }
}
