package dev.holdup.producer.tracer;

import dev.holdup.avro.MarkerType;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.event.TraceEvent.Marker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A preallocated queue for many writers and one reader, after Dmitry Vyukov's bounded queue. A
 * slot's turn is its position when it is free, and one more once it is filled.
 */
final class Ring {
  enum Kind {
    SPAN,
    MARKER,
    COUNTER
  }

  enum Offer {
    TAKEN,
    CONTENDED,
    FULL
  }

  private static final VarHandle TURNS = MethodHandles.arrayElementVarHandle(long[].class);
  private static final Kind[] KINDS = Kind.values();

  /** Each slot is four numbers (turn, kind, time, value) and two strings (name, text). */
  private static final int NUMBERS = 4;

  /** The tail sits in the middle of its array, so that it has a cache line to itself. */
  private static final int TAIL = 8;

  private final AtomicLongArray tail = new AtomicLongArray(2 * TAIL);
  private final long[] numbers;
  private final String[] strings;
  private final ThreadRef[] threads;
  private final int mask;
  private long head;

  /** {@code capacity} must be a power of two. */
  Ring(int capacity) {
    mask = capacity - 1;
    numbers = new long[NUMBERS * capacity];
    strings = new String[2 * capacity];
    threads = new ThreadRef[capacity];
    for (int slot = 0; slot < capacity; slot++) {
      numbers[NUMBERS * slot] = slot;
    }
  }

  Offer offer(Kind kind, long timeNanos, ThreadRef thread, String name, String text, long value) {
    long position = tail.get(TAIL);
    int slot = (int) position & mask;
    long turn = (long) TURNS.getAcquire(numbers, NUMBERS * slot);
    if (turn < position) {
      return Offer.FULL;
    }
    if (turn > position || !tail.compareAndSet(TAIL, position, position + 1)) {
      return Offer.CONTENDED;
    }
    numbers[NUMBERS * slot + 1] = kind.ordinal();
    numbers[NUMBERS * slot + 2] = timeNanos;
    numbers[NUMBERS * slot + 3] = value;
    strings[2 * slot] = name;
    strings[2 * slot + 1] = text;
    threads[slot] = thread;
    TURNS.setRelease(numbers, NUMBERS * slot, position + 1);
    return Offer.TAKEN;
  }

  /** Takes at most one lap, so that a busy writer cannot keep the reader here. */
  void drainTo(List<TraceEvent> events) {
    long position = head;
    for (; position <= head + mask; position++) {
      int slot = (int) position & mask;
      if ((long) TURNS.getAcquire(numbers, NUMBERS * slot) != position + 1) {
        break;
      }
      events.add(event(slot));
      TURNS.setRelease(numbers, NUMBERS * slot, position + mask + 1);
    }
    head = position;
  }

  private TraceEvent event(int slot) {
    long timeNanos = numbers[NUMBERS * slot + 2];
    long value = numbers[NUMBERS * slot + 3];
    String name = strings[2 * slot];
    return switch (KINDS[(int) numbers[NUMBERS * slot + 1]]) {
      case SPAN -> new Interval(timeNanos, threads[slot], value, SpanKind.CALL, name, Stack.EMPTY);
      case MARKER ->
          new Marker(timeNanos, threads[slot], MarkerType.INSTANT, name, strings[2 * slot + 1], 0);
      case COUNTER -> new Marker(timeNanos, threads[slot], MarkerType.COUNTER, name, "", value);
    };
  }
}
