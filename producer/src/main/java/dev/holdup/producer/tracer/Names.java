package dev.holdup.producer.tracer;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * Numbers the names in use, so that the rings hold no references to them. Under G1, storing a
 * reference in a long-lived array costs more than all the rest of a span.
 */
final class Names {
  static final int MAX_NAMES = 1 << 14;

  private static final int OTHER = 0;

  /** Events whose name came after the table was full. */
  final LongAdder folded = new LongAdder();

  private final Map<String, Integer> numbers = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<String> names = new AtomicReferenceArray<>(MAX_NAMES + 1);
  private final AtomicInteger count = new AtomicInteger();

  Names() {
    names.set(OTHER, "(other)");
  }

  int numberOf(String name) {
    Integer known = numbers.get(name);
    return known != null ? known : add(name);
  }

  String name(int number) {
    return names.get(number);
  }

  /** Two threads that race here give one name two numbers, which does no harm. */
  private int add(String name) {
    int number = count.get() < MAX_NAMES ? count.incrementAndGet() : MAX_NAMES + 1;
    if (number > MAX_NAMES) {
      folded.increment();
      return OTHER;
    }
    names.set(number, name);
    numbers.put(name, number);
    return number;
  }
}
