package dev.holdup.wire;

import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Decodes what {@link TableWriter} encodes, and checks every reference. */
final class TableReader extends AvroInput {
  /** From 1970 to the year 2223: it leaves room to add a window's length without overflow. */
  private static final long MAX_TIME_NANOS = 8_000_000_000_000_000_000L;

  private final Interner interner;
  private final List<String> strings = new ArrayList<>();
  private final List<ThreadRef> threads = new ArrayList<>();
  private final List<Stack> stacks = new ArrayList<>();
  private long[] stringHashes = new long[0];
  private long timeNanos;
  private long latestNanos = Long.MIN_VALUE;
  private int shortenedValues;

  /** Reads the base time and the tables, and stops at the items. */
  TableReader(byte[] bytes, int position, long offsetMicros, Interner interner) {
    super(bytes, position);
    this.interner = interner;
    try {
      timeNanos = Math.multiplyExact(Math.addExact(number(), offsetMicros), 1000);
    } catch (ArithmeticException e) {
      throw new MalformedRecordException("the base time is out of range; it is in microseconds", e);
    }
    checkTime();
    readStrings();
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        threads.add(interner.thread(number(), number(), string()));
      }
    }
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        stacks.add(readStack());
      }
    }
  }

  private void readStrings() {
    for (int count = block(); count > 0; count = block()) {
      stringHashes =
          Arrays.copyOf(
              stringHashes,
              Math.max(stringHashes.length, Integer.highestOneBit(strings.size() + count) * 2));
      for (int i = 0; i < count; i++) {
        int from = skipBytes();
        long hash = Hashes.of(bytes, from, position);
        String text = interner.string(bytes, from, position, hash);
        if (text.length() > Limits.MAX_STRING_CHARS) {
          shortenedValues++;
          text = Limits.shorten(text);
          hash = Hashes.of(text);
        }
        stringHashes[strings.size()] = hash;
        strings.add(text);
      }
    }
  }

  /** Hashes the frames first, and reads them again only if the stack is new. */
  private Stack readStack() {
    int start = position;
    long id = 0;
    int depth = 0;
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        int index = index(strings, 0);
        if (depth++ < Limits.MAX_STACK_FRAMES) {
          id = Hashes.combine(id, stringHashes[index]);
        }
      }
    }
    if (depth > Limits.MAX_STACK_FRAMES) {
      shortenedValues++;
    }
    Stack known = interner.stack(id);
    if (known != null) {
      return known;
    }
    position = start;
    List<String> frames = new ArrayList<>();
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        frames.add(string());
      }
    }
    return interner.remember(
        Stack.withId(frames.subList(0, Math.min(depth, Limits.MAX_STACK_FRAMES)), id));
  }

  /** The latest time of any item read; with none, the base time. */
  long latestNanos() {
    return Math.max(latestNanos, timeNanos);
  }

  int shortenedValues() {
    return shortenedValues;
  }

  long time() {
    timeNanos += number();
    checkTime();
    latestNanos = Math.max(latestNanos, timeNanos);
    return timeNanos;
  }

  private void checkTime() {
    if (timeNanos > MAX_TIME_NANOS || timeNanos < -MAX_TIME_NANOS) {
      throw malformed("a time is out of range");
    }
  }

  long duration() {
    long nanos = number();
    if (nanos < 0 || nanos > Limits.MAX_NUMBER) {
      throw malformed("a duration of " + nanos + " ns is out of range");
    }
    return nanos;
  }

  String string() {
    int index = index(strings, -1);
    return index < 0 ? "" : strings.get(index);
  }

  ThreadRef thread() {
    int index = index(threads, -1);
    return index < 0 ? ThreadRef.NONE : threads.get(index);
  }

  Stack stack() {
    int index = index(stacks, -1);
    return index < 0 ? Stack.EMPTY : stacks.get(index);
  }

  private int index(List<?> table, int min) {
    long index = number();
    if (index < min || index >= table.size()) {
      throw malformed("index " + index + " is not in a table of " + table.size());
    }
    return (int) index;
  }
}
