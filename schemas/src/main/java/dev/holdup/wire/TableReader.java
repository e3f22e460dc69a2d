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
  // Each starts with what the index -1 stands for, so that a look-up has no branch to mispredict.
  private final String[] strings;
  private final ThreadRef[] threads;
  private final Stack[] stacks;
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
    strings = readStrings();
    List<ThreadRef> threadList = new ArrayList<>(List.of(ThreadRef.NONE));
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        threadList.add(interner.thread(number(), number(), string()));
      }
    }
    threads = threadList.toArray(ThreadRef[]::new);
    List<Stack> stackList = new ArrayList<>(List.of(Stack.EMPTY));
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        stackList.add(readStack());
      }
    }
    stacks = stackList.toArray(Stack[]::new);
  }

  private String[] readStrings() {
    List<String> texts = new ArrayList<>(List.of(""));
    for (int count = block(); count > 0; count = block()) {
      stringHashes =
          Arrays.copyOf(
              stringHashes,
              Math.max(stringHashes.length, Integer.highestOneBit(texts.size() + count) * 2));
      for (int i = 0; i < count; i++) {
        int from = skipBytes();
        long hash = Hashes.of(bytes, from, position);
        String text = interner.string(bytes, from, position, hash);
        if (text.length() > Limits.MAX_STRING_CHARS) {
          shortenedValues++;
          text = Limits.shorten(text);
          hash = Hashes.of(text);
        }
        stringHashes[texts.size()] = hash;
        texts.add(text);
      }
    }
    return texts.toArray(String[]::new);
  }

  /** Hashes the frames first, and reads them again only if the stack is new. */
  private Stack readStack() {
    int start = position;
    long id = 0;
    int depth = 0;
    for (int count = block(); count > 0; count = block()) {
      for (int i = 0; i < count; i++) {
        int index = placeIn(strings, 0);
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
    return strings[placeIn(strings, -1)];
  }

  ThreadRef thread() {
    return threads[placeIn(threads, -1)];
  }

  Stack stack() {
    return stacks[placeIn(stacks, -1)];
  }

  private int placeIn(Object[] table, int minIndex) {
    long index = number();
    if (index < minIndex || index >= table.length - 1) {
      throw malformed("index " + index + " is not in a table of " + (table.length - 1));
    }
    return (int) index + 1;
  }
}
