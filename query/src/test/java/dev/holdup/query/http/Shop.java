package dev.holdup.query.http;

import static dev.holdup.query.Pipeline.MS;
import static dev.holdup.query.Pipeline.NOON;
import static dev.holdup.query.Pipeline.SECOND;
import static dev.holdup.query.Pipeline.call;
import static dev.holdup.query.Pipeline.thread;
import static dev.holdup.query.Pipeline.waitForLedger;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.TraceSink;
import dev.holdup.query.Pipeline;
import java.util.Map;

/** A small fleet with known numbers. Each source covers the 100 s from noon. */
final class Shop {
  private Shop() {}

  /** Two sources of version 1, which wait 0.3 s each, and one of version 2, which waits 3 s. */
  static Pipeline fleet() {
    Pipeline pipeline = new Pipeline();
    pipeline.source(
        "old-1", Map.of("service", "shop", "version", "1"), trace -> run(trace, 100 * MS));
    pipeline.source(
        "old-2", Map.of("service", "shop", "version", "1"), trace -> run(trace, 100 * MS));
    return pipeline.source(
        "new-1", Map.of("service", "shop", "version", "2"), trace -> run(trace, SECOND));
  }

  private static void run(TraceSink trace, long waitNanos) {
    trace.covers(NOON);
    waitForLedger(trace, NOON + SECOND, 2 * waitNanos, "worker-1", "exporter");
    waitForLedger(trace, NOON + 61 * SECOND, waitNanos, "worker-2", "auditor");
    trace.event(
        new Wait(
            NOON + 70 * SECOND,
            thread("pool-1"),
            50 * SECOND,
            SpanKind.PARK,
            "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",
            0,
            Stack.of(
                "java.util.concurrent.LinkedBlockingQueue.take",
                "java.util.concurrent.ThreadPoolExecutor.getTask"),
            -1,
            ThreadRef.NONE));
    trace.event(
        new WaitBegin(
            NOON + 99 * SECOND,
            thread("worker-3"),
            SpanKind.MONITOR_ENTER,
            "shop.Cart",
            0,
            8,
            Stack.of("shop.Cart.add"),
            -1,
            EnterReason.NO_WAIT,
            thread("exporter"),
            Stack.EMPTY));
    for (int i = 1; i <= 1000; i++) {
      trace.event(call(NOON + i * 99L * MS, "main", i * 1000L, "render"));
    }
    trace.event(
        new GcInterval(
            NOON + 5 * SECOND,
            thread("gc"),
            3 * MS,
            SpanKind.GC_PHASE,
            "Evacuate",
            "G1",
            "Full",
            1,
            GcMode.PAUSED));
    trace.event(
        new GcInterval(
            NOON + 5 * SECOND,
            thread("gc"),
            4 * MS,
            SpanKind.GC_PAUSE,
            "Pause",
            "G1",
            "Full",
            0,
            GcMode.PAUSED));
    trace.event(new HeapSize(NOON + 5 * SECOND, ThreadRef.NONE, "", 900, 1000));
    trace.event(new HeapSize(NOON + 6 * SECOND, ThreadRef.NONE, "", 300, 1000));
    trace.covers(NOON + 100 * SECOND);
  }
}
