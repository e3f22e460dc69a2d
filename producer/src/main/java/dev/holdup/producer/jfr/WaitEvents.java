package dev.holdup.producer.jfr;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.wire.Limits;
import java.util.concurrent.TimeUnit;

/** Monitor entries and waits, parks, sleeps, I/O, and pinned virtual threads. */
final class WaitEvents {
  static final String UNKNOWN_MONITOR = "unknown monitor";
  private static final long NO_TIMEOUT = -1;

  private final Targets targets;

  WaitEvents(Targets targets) {
    this.targets = targets;
  }

  Wait file(JfrEvent event, SpanKind kind) {
    return wait(event, kind, targets.path(event.text("path")), 0, NO_TIMEOUT, ThreadRef.NONE);
  }

  static Wait monitorEnter(JfrEvent event) {
    return wait(
        event,
        SpanKind.MONITOR_ENTER,
        event.className("monitorClass", UNKNOWN_MONITOR),
        event.number("address"),
        NO_TIMEOUT,
        event.thread("previousOwner"));
  }

  static Wait monitorWait(JfrEvent event) {
    return wait(
        event,
        SpanKind.MONITOR_WAIT,
        event.className("monitorClass", UNKNOWN_MONITOR),
        event.number("address"),
        timeout(TimeUnit.MILLISECONDS.toNanos(event.number("timeout"))),
        event.has("notifier") ? event.thread("notifier") : ThreadRef.NONE);
  }

  static Wait park(JfrEvent event) {
    // Always nanoseconds, although JDK 11.0.1 declares milliseconds.
    long timeoutNanos = timeout(event.number("timeout"));
    long untilMillis = timeoutNanos == NO_TIMEOUT && event.has("until") ? event.number("until") : 0;
    if (untilMillis > 0) {
      long startNanos = event.endNanos() - event.durationNanos();
      long leftNanos = TimeUnit.MILLISECONDS.toNanos(untilMillis) - startNanos;
      timeoutNanos = leftNanos <= 0 ? 0 : timeout(leftNanos);
    }
    return wait(
        event,
        SpanKind.PARK,
        event.className("parkedClass", "no blocker"),
        event.number("address"),
        timeoutNanos,
        ThreadRef.NONE);
  }

  static Wait agentPark(JfrEvent event, Stack stack) {
    return new Wait(
        event.endNanos(),
        event.thread(),
        event.durationNanos(),
        SpanKind.PARK,
        event.className("parkedClass", "no blocker"),
        event.number("parkedHash"),
        stack,
        timeout(event.number("timeout")),
        ThreadRef.NONE);
  }

  /** The unit of its time depends on the JDK. */
  static Wait sleep(JfrEvent event) {
    long askedNanos = event.nanos("time");
    return wait(event, SpanKind.SLEEP, "sleep", 0, timeout(askedNanos), ThreadRef.NONE);
  }

  Wait socket(JfrEvent event, SpanKind kind) {
    String peer =
        targets.peer(
            event.text("host"), event.text("address"), (int) event.number("port"), event.stack());
    return wait(event, kind, peer, 0, NO_TIMEOUT, ThreadRef.NONE);
  }

  static Wait pinned(JfrEvent event) {
    String reason = event.has("pinnedReason") ? event.text("pinnedReason") : "";
    return wait(
        event,
        SpanKind.PINNED,
        reason.isEmpty() ? "carrier thread" : reason,
        0,
        NO_TIMEOUT,
        ThreadRef.NONE);
  }

  private static Wait wait(
      JfrEvent event,
      SpanKind kind,
      String lockClass,
      long lockId,
      long timeoutNanos,
      ThreadRef previousOwner) {
    return new Wait(
        event.endNanos(),
        event.thread(),
        event.durationNanos(),
        kind,
        lockClass,
        lockId,
        event.stack(),
        timeoutNanos,
        previousOwner);
  }

  /** Recorders write "none" as 0 or Long.MIN_VALUE, and programs as Long.MAX_VALUE or near it. */
  private static long timeout(long nanos) {
    return nanos <= 0 || nanos >= Limits.MAX_NUMBER ? NO_TIMEOUT : nanos;
  }
}
