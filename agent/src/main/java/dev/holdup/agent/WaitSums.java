package dev.holdup.agent;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the waits that get no event of their own, by the class that they wait on. Only a stack
 * tells an idle worker from a thread that waits for a connection, so each sum is written by one of
 * its waiters, chosen with a chance in proportion to its wait. So the split among stacks is an
 * estimate. It takes no lock.
 *
 * <p>Threads that hand work to each other park so often that adding up would show. While they do,
 * only one in a <em>stride</em> of the brief parks that are not for a lock is added, and counts for
 * all of them.
 */
final class WaitSums {
  private static final int MAX_CLASSES = 128;
  private static final int STRIPES = 8;
  private static final int LONGS_PER_CACHE_LINE = 8;

  /** A sum is written about this often while there are waits. */
  private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long LEAST_QUANTUM_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final int ADDED_PARKS_PER_ROUND = 500;
  private static final int MAX_STRIDE = 256;

  private static final class Sum {
    /** Null for monitors. A name, since a class would keep its loader alive. */
    final @Nullable String parkedClass;

    final AtomicLongArray nanos = new AtomicLongArray(STRIPES * LONGS_PER_CACHE_LINE);
    final AtomicLong writtenNanoTime = new AtomicLong(System.nanoTime());

    /** One waiter is chosen for about this much waiting. */
    volatile long quantumNanos = LEAST_QUANTUM_NANOS;

    volatile long longestNanos;

    Sum(@Nullable String parkedClass) {
      this.parkedClass = parkedClass;
    }

    void add(long waitNanos, int weight) {
      nanos.addAndGet(ownStripe(), waitNanos * weight);
      if (waitNanos > longestNanos) {
        longestNanos = waitNanos;
      }
    }

    void write(boolean byWaiter) {
      long nanoTime = System.nanoTime();
      long sinceNanos = Math.max(1, nanoTime - writtenNanoTime.getAndSet(nanoTime));
      Events.WaitSum event = new Events.WaitSum();
      event.total = drain(nanos);
      event.parkedClass = parkedClass;
      event.period = Math.max(sinceNanos, longestNanos);
      event.byWaiter = byWaiter;
      longestNanos = 0;
      double threadsWaiting = (double) event.total / (double) event.period;
      long fittingNanos = (long) (threadsWaiting * INTERVAL_NANOS);
      quantumNanos = Math.max(LEAST_QUANTUM_NANOS, Math.min(2 * quantumNanos, fittingNanos));
      if (event.total > 0) {
        event.commit();
      }
    }
  }

  private final Hook hook;
  private final Events.WaitSum probe = new Events.WaitSum();
  private final AtomicReferenceArray<@Nullable Sum> parks = new AtomicReferenceArray<>(MAX_CLASSES);
  private final Sum monitors = new Sum(null);
  private final AtomicLongArray briefParks = new AtomicLongArray(STRIPES * LONGS_PER_CACHE_LINE);

  /** A power of two. */
  private volatile int stride = 1;

  WaitSums(Hook hook) {
    this.hook = hook;
  }

  /** Loads the classes that a waiter needs. */
  void warmUp() {
    Sum sum = new Sum(null);
    sum.add(0, ThreadLocalRandom.current().nextInt());
    sum.write(true);
    drawWeight(Park.Awaited.OTHER_OBJECT, 0);
    sumOf(Object.class.getName());
  }

  /** For how many parks one is to count; 0 if it is left out. */
  int drawWeight(Park.Awaited awaited, long waitNanos) {
    if (awaited == Park.Awaited.IO || !probe.isEnabled()) {
      return 0;
    } else if (awaited == Park.Awaited.LOCK || waitNanos >= BRIEF_NANOS) {
      return 1;
    }
    int weight = stride;
    if ((ThreadLocalRandom.current().nextInt() & (weight - 1)) != 0) {
      return 0;
    }
    briefParks.addAndGet(ownStripe(), weight);
    return weight;
  }

  /** Takes a park of the current thread that ends now. */
  void addPark(Object blocker, long waitNanos, int weight) {
    Sum sum = sumOf(blocker.getClass().getName());
    if (sum != null) {
      sum.add(waitNanos, weight);
      if (ThreadLocalRandom.current().nextDouble() * (double) sum.quantumNanos
          < (double) (waitNanos * weight)) {
        sum.write(true);
      }
    }
  }

  void addMonitorWait(long waitNanos) {
    if (probe.isEnabled()) {
      monitors.add(waitNanos, 1);
    }
  }

  /** Writes what no waiter has written for a while. */
  void round() {
    long nanoTime = System.nanoTime();
    stride =
        (int)
            Math.max(
                1,
                Math.min(
                    MAX_STRIDE, Long.highestOneBit(drain(briefParks) / ADDED_PARKS_PER_ROUND)));
    monitors.write(false);
    for (int slot = 0; slot < MAX_CLASSES; slot++) {
      Sum sum = parks.get(slot);
      if (sum != null && nanoTime - sum.writtenNanoTime.get() > 2 * INTERVAL_NANOS) {
        sum.write(false);
      }
    }
  }

  private @Nullable Sum sumOf(String parkedClass) {
    for (int step = 0; step < MAX_CLASSES; step++) {
      int slot = (parkedClass.hashCode() + step) & (MAX_CLASSES - 1);
      if (parks.get(slot) == null) {
        parks.compareAndSet(slot, null, new Sum(parkedClass));
      }
      Sum sum = parks.get(slot);
      if (sum != null && parkedClass.equals(sum.parkedClass)) {
        return sum;
      }
    }
    hook.overflows.incrementAndGet();
    return null;
  }

  private static int ownStripe() {
    return (System.identityHashCode(Thread.currentThread()) & (STRIPES - 1)) * LONGS_PER_CACHE_LINE;
  }

  private static long drain(AtomicLongArray striped) {
    long total = 0;
    for (int stripe = 0; stripe < STRIPES; stripe++) {
      total += striped.getAndSet(stripe * LONGS_PER_CACHE_LINE, 0);
    }
    return total;
  }
}
