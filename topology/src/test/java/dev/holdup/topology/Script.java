package dev.holdup.topology;

import static dev.holdup.topology.Rig.MS;
import static dev.holdup.topology.Rig.T0;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.event.TraceEvent.SampleEnd;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.event.TraceEvent.WaitSample;

/** Events in few words. Times are milliseconds from the start of the recording. */
final class Script {
  static final String LEDGER = "shop.Ledger";
  static final String REENTRANT = "java.util.concurrent.locks.ReentrantLock$NonfairSync";
  static final String SEMAPHORE = "java.util.concurrent.Semaphore$NonfairSync";
  static final String CONDITION =
      "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject";
  static final Stack POST = Stack.of("shop.Orders.post:42", "java.lang.Thread.run:840");
  static final Stack EXPORT = Stack.of("shop.Export.run:7");
  static final long LOCK = 7;

  private Script() {}

  static long at(double millis) {
    return T0 + nanos(millis);
  }

  static long nanos(double millis) {
    return Math.round(millis * MS);
  }

  static ThreadRef thread(String name) {
    return name.isEmpty() ? ThreadRef.NONE : new ThreadRef(0, name.hashCode(), name);
  }

  static Begin begin(double millis, String thread, String name) {
    return new Begin(at(millis), thread(thread), SpanKind.CALL, name, 0, Stack.EMPTY);
  }

  static End end(double millis, String thread, String name) {
    return new End(at(millis), thread(thread), SpanKind.CALL, name, 0, Outcome.UNKNOWN);
  }

  static Interval call(double from, double to, String name) {
    return new Interval(at(to), thread("main"), nanos(to - from), SpanKind.CALL, name, Stack.EMPTY);
  }

  static Wait monitor(double from, double to, String thread, String previousOwner) {
    return new Wait(
        at(to),
        thread(thread),
        nanos(to - from),
        SpanKind.MONITOR_ENTER,
        LEDGER,
        LOCK,
        POST,
        -1,
        thread(previousOwner));
  }

  static Wait park(double from, double to, String blocker, Stack stack, double timeoutMillis) {
    return new Wait(
        at(to),
        thread("parker"),
        nanos(to - from),
        SpanKind.PARK,
        blocker,
        LOCK,
        stack,
        timeoutMillis < 0 ? -1 : nanos(timeoutMillis),
        ThreadRef.NONE);
  }

  static Wait park(double from, double to, String blocker) {
    return park(from, to, blocker, POST, -1);
  }

  static WaitBegin enter(double millis, String thread, SpanKind kind, String lockClass) {
    return new WaitBegin(
        at(millis),
        thread(thread),
        kind,
        lockClass,
        0,
        LOCK,
        POST,
        -1,
        EnterReason.NO_WAIT,
        ThreadRef.NONE,
        Stack.EMPTY);
  }

  static End entered(double millis, String thread, SpanKind kind, Outcome outcome) {
    return new End(at(millis), thread(thread), kind, "", 0, outcome);
  }

  static WaitSample sample(
      double millis, String thread, String lockClass, String owner, long progress) {
    return new WaitSample(
        at(millis),
        thread(thread),
        lockClass.equals(REENTRANT) ? SpanKind.PARK : SpanKind.MONITOR_ENTER,
        lockClass,
        POST,
        thread(owner),
        EXPORT,
        progress);
  }

  static SampleEnd round(double millis) {
    return new SampleEnd(at(millis), ThreadRef.NONE);
  }

  static GcInterval gc(double from, double to, SpanKind kind) {
    boolean safepoint = kind == SpanKind.SAFEPOINT;
    return new GcInterval(
        at(to),
        thread("vm"),
        nanos(to - from),
        kind,
        safepoint ? "ThreadDump" : "GC Pause",
        safepoint ? "" : "G1Full",
        safepoint ? "" : "System.gc()",
        0,
        GcMode.PAUSED);
  }
}
