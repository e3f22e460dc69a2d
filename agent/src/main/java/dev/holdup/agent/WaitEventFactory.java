package dev.holdup.agent;

import java.lang.reflect.Field;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import jdk.jfr.Event;
import org.jspecify.annotations.Nullable;

/**
 * Makes the events of one type for waits that are over. Nearly all waits are too short for one, so
 * a wait only reads the clock as it begins, and its event is made afterwards and dated back.
 */
final class WaitEventFactory<E extends Event> {
  /** A threshold that is lowered takes effect within this time. */
  private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Supplier<E> blank;
  private final LongUnaryOperator nanosToTicks;
  private @Nullable Field startTicks;

  /** The longest wait that the recorder has lately refused. It does not tell its threshold. */
  private volatile long refusedNanos;

  private volatile long refusedNanoTime = System.nanoTime() - MEMORY_NANOS;

  WaitEventFactory(Supplier<E> blank, LongUnaryOperator nanosToTicks) {
    this.blank = blank;
    this.nanosToTicks = nanosToTicks;
  }

  /** The first use of a field loads classes, which a hook must not do. */
  void warmUp() throws ReflectiveOperationException {
    begin(blank.get(), 0);
  }

  /** An event to fill in and commit, or null if no recording wants one for this wait. */
  @Nullable E endingAt(long nanoTime, Park park) throws ReflectiveOperationException {
    return nanoTime - park.startNanoTime <= refusedNanos && remembersAt(nanoTime)
        ? null
        : offer(nanoTime, park);
  }

  private boolean remembersAt(long nanoTime) {
    return nanoTime - refusedNanoTime < MEMORY_NANOS;
  }

  private @Nullable E offer(long nanoTime, Park park) throws ReflectiveOperationException {
    E event = blank.get();
    if (!event.isEnabled()) {
      return null;
    }
    begin(event, nanosToTicks.applyAsLong(System.nanoTime() - park.startNanoTime));
    event.end();
    if (event.shouldCommit()) {
      return event;
    }
    refusedNanos = nanoTime - park.startNanoTime;
    if (!remembersAt(nanoTime)) {
      refusedNanoTime = nanoTime;
    }
    return null;
  }

  private void begin(E event, long ticksAgo) throws ReflectiveOperationException {
    event.begin();
    Field field = startTicks;
    if (field == null) {
      // The JVM adds this field to each class of events.
      field = event.getClass().getDeclaredField("startTime");
      field.setAccessible(true);
      startTicks = field;
    }
    field.setLong(event, field.getLong(event) - ticksAgo);
  }
}
