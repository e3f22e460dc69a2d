package dev.holdup.producer.jsonl;

import static java.util.Objects.requireNonNullElse;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.MarkerType;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.avro.ThreadChangeType;
import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.LockRelease;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.event.TraceEvent.ThreadChange;
import dev.holdup.event.TraceEvent.Unpark;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.Clocks;
import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import java.util.function.Consumer;

/** Turns lines, in order, into events. */
final class Translator {
  private static final long TABLE_CHARS = 16 << 20;

  private final TraceSink sink;
  private final Line line = new Line();
  private final Definitions definitions;
  private final Enums enums;
  private final RecentValues<ThreadRef> threads =
      new RecentValues<>(TABLE_CHARS, thread -> thread.name().length());
  private final RecentValues<String> lockClasses = new RecentValues<>(TABLE_CHARS, String::length);
  private final RecentValues<String> namesByKey = new RecentValues<>(TABLE_CHARS, String::length);
  private boolean started;
  private long timeNanos;

  Translator(TraceSink sink) {
    this.sink = sink;
    this.definitions = new Definitions(sink);
    this.enums = new Enums(sink);
  }

  void accept(long timestamp, byte[] record) {
    line.unpack(record);
    timeNanos = timestamp;
    if (!started && timestamp != LineParser.UNTIMED) {
      started = true;
      if (Clocks.isEpochTime(timestamp)) {
        sink.wallClock(0);
      }
      sink.covers(timestamp);
    }
    if (line.has(Field.THREAD_NAME)) {
      rename(line.text(Field.THREAD_NAME));
    }
    if (line.missingFields() == 0) {
      translate(thread(Field.THREAD));
    } else {
      markIncomplete();
    }
  }

  private void markIncomplete() {
    sink.count("incompleteMetadata", 1);
    sink.blindSpot(
        "%s lines without \"%s\" have no effect, so names or stacks may be missing."
            .formatted(line.type().label, Field.first(line.missingFields()).label));
    mark(thread(Field.THREAD), "");
  }

  private void translate(ThreadRef thread) {
    switch (line.type()) {
      case BEGIN -> begin(thread);
      case END -> end(thread);
      case MARKER -> marker(thread);
      case THREAD_START ->
          change(rename(line.textOr(Field.NAME, thread.name())), ThreadChangeType.STARTED, "");
      case THREAD_NAME_CHANGE ->
          change(rename(line.text(Field.NAME)), ThreadChangeType.RENAMED, thread.name());
      case THREAD_STATE_CHANGE ->
          change(thread, ThreadChangeType.STATE_CHANGED, line.text(Field.STATE));
      case THREAD_INTERRUPT -> interrupt(thread);
      case THREAD_EXIT -> {
        change(thread, ThreadChangeType.EXITED, "");
        threads.remove(line.scoped(Field.THREAD, 0));
      }
      case THREAD_PARK_BEGIN -> beginWait(thread, SpanKind.PARK, "");
      case THREAD_PARK_END -> endWait(thread, SpanKind.PARK, enums.returnCode(line));
      case THREAD_UNPARK -> unpark(thread, thread(Field.TARGET));
      case MONITOR_INFLATE -> nameLock(thread, SpanKind.MONITOR_ENTER, definitions.className(line));
      case MONITOR_DEFLATE -> forgetLock(thread, SpanKind.MONITOR_ENTER);
      case MONITOR_CONTENDED_ENTER -> beginWait(thread, SpanKind.MONITOR_ENTER, "monitor");
      case MONITOR_CONTENDED_ENTERED ->
          endWait(thread, SpanKind.MONITOR_ENTER, enums.enteredFlags(line));
      case MONITOR_CONTENDED_EXITED -> release(thread, SpanKind.MONITOR_ENTER);
      case NATIVE_MONITOR_INFO ->
          nameLock(thread, SpanKind.NATIVE_LOCK, line.textOr(Field.NAME, line.text(Field.CLASS)));
      case NATIVE_MONITOR_DESTROY -> forgetLock(thread, SpanKind.NATIVE_LOCK);
      case NATIVE_MONITOR_CONTENDED_LOCK ->
          beginWait(thread, SpanKind.NATIVE_LOCK, line.textOr(Field.NAME, "native monitor"));
      case NATIVE_MONITOR_CONTENDED_LOCKED ->
          endWait(thread, SpanKind.NATIVE_LOCK, enums.enteredFlags(line));
      case NATIVE_MONITOR_CONTENDED_UNLOCKED -> release(thread, SpanKind.NATIVE_LOCK);
      case SAFEPOINT_BEGIN -> beginSafepoint(thread);
      case SAFEPOINT_END ->
          sink.event(
              new End(timeNanos, thread, SpanKind.SAFEPOINT, "", safepointKey(), Outcome.UNKNOWN));
      case CLASS_METADATA -> define(thread, definitions::defineClass);
      case METHOD_METADATA -> define(thread, definitions::defineMethod);
      case NATIVE_SYMBOL_METADATA -> define(thread, definitions::defineSymbol);
      case STACK_METADATA, STACK_METADATA_EXTENDED -> define(thread, definitions::defineStack);
      case IDENTICAL_STACKS_METADATA -> define(thread, definitions::equateStacks);
      case CLASS_LOADER_UNLOAD -> define(thread, definitions::unload);
      case METADATA_RESET -> define(thread, definitions::reset);
      case VM_END, GROUP, MONITOR_DUMMY, NATIVE_MONITOR_DUMMY ->
          mark(thread, line.text(Field.NAME));
    }
  }

  private void begin(ThreadRef thread) {
    String name = line.text(Field.NAME);
    if (line.has(Field.KEY)) {
      namesByKey.put(line.number(Field.KEY), name);
    }
    sink.event(
        new Begin(timeNanos, thread, SpanKind.CALL, name, pairKey(name), definitions.stack(line)));
  }

  private void end(ThreadRef thread) {
    String name = line.text(Field.NAME);
    if (line.has(Field.KEY)) {
      String latest = requireNonNullElse(namesByKey.get(line.number(Field.KEY)), "");
      if (name.isEmpty() || name.equals(latest)) {
        namesByKey.remove(line.number(Field.KEY));
        name = latest;
      }
    }
    sink.event(new End(timeNanos, thread, SpanKind.CALL, name, pairKey(name), Outcome.UNKNOWN));
  }

  /** The name is part of the key, so that one request's id can serve for each of its steps. */
  private long pairKey(String name) {
    return line.has(Field.KEY) ? Hashes.combine(Hashes.of(name), line.number(Field.KEY)) : 0;
  }

  private void marker(ThreadRef thread) {
    String text = line.text(Field.TEXT);
    MarkerType type = line.has(Field.VALUE) ? MarkerType.COUNTER : MarkerType.INSTANT;
    sink.event(
        new Marker(
            timeNanos,
            thread,
            type,
            line.textOr(Field.NAME, "marker"),
            text,
            line.number(Field.VALUE)));
  }

  private void interrupt(ThreadRef thread) {
    ThreadRef target = line.has(Field.TARGET) ? thread(Field.TARGET) : thread;
    ThreadRef interrupter = line.has(Field.TARGET) ? thread : ThreadRef.NONE;
    unpark(interrupter, target);
    change(target, ThreadChangeType.INTERRUPTED, interrupter.displayName());
  }

  private void unpark(ThreadRef thread, ThreadRef target) {
    sink.event(new Unpark(timeNanos, thread, target, definitions.stack(line)));
  }

  private void change(ThreadRef thread, ThreadChangeType change, String detail) {
    sink.event(new ThreadChange(timeNanos, thread, change, detail));
  }

  private void beginWait(ThreadRef thread, SpanKind kind, String unnamed) {
    long lockId = lockId(kind);
    String lockClass = definitions.className(line);
    if (lockClass.isEmpty()) {
      lockClass = requireNonNullElse(lockClasses.get(lockId), unnamed);
    }
    // As in Unsafe.park, 0 means no limit.
    long timeoutNanos = kind == SpanKind.PARK ? line.number(Field.TIMEOUT) : 0;
    sink.event(
        new WaitBegin(
            timeNanos,
            thread,
            kind,
            lockClass,
            0,
            lockId,
            definitions.stack(line),
            timeoutNanos > 0 ? timeoutNanos : -1,
            kind == SpanKind.PARK ? EnterReason.NO_WAIT : enums.enterWait(line),
            line.has(Field.OWNER) ? thread(Field.OWNER) : ThreadRef.NONE,
            Stack.EMPTY));
  }

  private void endWait(ThreadRef thread, SpanKind kind, Outcome outcome) {
    sink.event(new End(timeNanos, thread, kind, "", 0, outcome));
  }

  private void release(ThreadRef thread, SpanKind kind) {
    sink.event(new LockRelease(timeNanos, thread, lockId(kind), definitions.stack(line)));
  }

  private void nameLock(ThreadRef thread, SpanKind kind, String lockClass) {
    if (lockClass.isEmpty()) {
      lockClasses.remove(lockId(kind));
    } else {
      lockClasses.put(lockId(kind), lockClass);
    }
    mark(thread, lockClass);
  }

  private void forgetLock(ThreadRef thread, SpanKind kind) {
    mark(thread, requireNonNullElse(lockClasses.remove(lockId(kind)), ""));
  }

  private long lockId(SpanKind kind) {
    Field field = line.has(Field.MONITOR) ? Field.MONITOR : Field.OBJECT;
    return line.has(field) ? line.scoped(field, kind.ordinal()) : 0;
  }

  private void beginSafepoint(ThreadRef thread) {
    String reason = Enums.safepointReason(line);
    String name = line.textOr(Field.NAME, reason.isEmpty() ? "safepoint" : reason);
    sink.event(
        new GcBegin(
            timeNanos,
            thread,
            SpanKind.SAFEPOINT,
            name,
            safepointKey(),
            "",
            reason,
            0,
            GcMode.PAUSED));
  }

  /** A process has one safepoint at a time, whichever threads write its begin and its end. */
  private long safepointKey() {
    return Hashes.combine(SpanKind.SAFEPOINT.ordinal(), line.number(Field.PID));
  }

  private void define(ThreadRef thread, Consumer<Line> definition) {
    definition.accept(line);
    mark(thread, "");
  }

  /** Leaves a sign of an event that makes no span. */
  private void mark(ThreadRef thread, String text) {
    if (timeNanos == LineParser.UNTIMED) {
      sink.count("untimedDefinitions", 1);
    } else {
      sink.event(new Marker(timeNanos, thread, MarkerType.INSTANT, line.type().label, text, 0));
    }
  }

  private ThreadRef rename(String name) {
    ThreadRef thread = new ThreadRef(line.number(Field.PID), line.number(Field.THREAD), name);
    threads.put(line.scoped(Field.THREAD, 0), thread);
    return thread;
  }

  private ThreadRef thread(Field field) {
    ThreadRef named = threads.get(line.scoped(field, 0));
    return named != null ? named : new ThreadRef(line.number(Field.PID), line.number(field), "");
  }
}
