package dev.holdup.benchmarks.throughput;

import dev.holdup.avro.GcMode;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.topology.store.Level;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One source's events, in time order and the same for the same number: 88% begins and ends nested
 * up to four deep, 10% waits with stacks (half of them contended monitors with their previous
 * owner), 2% GC.
 */
public final class SimulatedJvm {
  private static final int THREADS = 32;
  private static final int MAX_DEPTH = 4;
  private static final int LOCKS = 8;
  private static final int STACKS_PER_LOCK = 3;
  private static final int GC_PHASES = 12;
  private static final String[] PARK_CLASSES = {
    "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",
    "java.util.concurrent.CompletableFuture$Signaller"
  };
  private static final ThreadRef VM_THREAD = new ThreadRef(0, THREADS + 1, "VM Thread");

  /** The names and stacks that all sources of a shape share. */
  public static final class Code {
    private final String[] names;
    private final String[] lockClasses =
        IntStream.range(0, LOCKS)
            .mapToObj(lock -> "shop.store.Table" + lock)
            .toArray(String[]::new);
    private final String[] phases =
        IntStream.range(0, GC_PHASES)
            .mapToObj(phase -> "Evacuation step " + phase)
            .toArray(String[]::new);
    private final Stack[] stacks = new Stack[LOCKS * STACKS_PER_LOCK];

    public Code(Shape shape) {
      names =
          IntStream.range(0, shape.names())
              .mapToObj(name -> "shop.Service" + name / 10 + ".handle" + name % 10)
              .toArray(String[]::new);
      Arrays.setAll(
          stacks,
          stack ->
              Stack.of(
                  IntStream.range(0, shape.stackFrames())
                      .mapToObj(depth -> frame(stack, depth))
                      .toList()));
    }

    /** As in a real server, stacks differ near the top and share the framework below. */
    private static String frame(int stack, int depth) {
      return depth < 4
          ? "shop.orders.Step" + depth + ".apply" + stack + ":" + (20 + stack)
          : "org.example.web.Filter" + depth + ".doFilter:" + (100 + depth);
    }
  }

  private final Code code;
  private final Totals totals;
  private final SplittableRandom random;
  private final long stepNanos;
  private final ThreadRef[] threads = new ThreadRef[THREADS];
  private final long[] lastEventNanos = new long[THREADS];
  private final long[][] beginNanos = new long[THREADS][MAX_DEPTH];
  private final int[] depths = new int[THREADS];
  private final ThreadRef[] lastHolders = new ThreadRef[LOCKS];
  private long slotNanos;

  /** Every span that the events make is added to {@code totals}. */
  public SimulatedJvm(Shape shape, Code code, int number, long startNanos, Totals totals) {
    this.code = code;
    this.totals = totals;
    random = new SplittableRandom(number);
    stepNanos = Level.WINDOW_NANOS / shape.eventsPerWindow();
    slotNanos = startNanos;
    Arrays.setAll(threads, thread -> new ThreadRef(0, thread + 1L, "http-worker-" + thread));
    Arrays.fill(lastEventNanos, startNanos);
    Arrays.fill(lastHolders, ThreadRef.NONE);
  }

  public TraceEvent next() {
    long nowNanos = slotNanos + random.nextLong(stepNanos);
    slotNanos += stepNanos;
    int thread = random.nextInt(THREADS);
    int choice = random.nextInt(100);
    if (choice < 2) {
      return gc(nowNanos);
    }
    long idleNanos = nowNanos - lastEventNanos[thread];
    lastEventNanos[thread] = nowNanos;
    if (choice < 12) {
      // Most waits are a small part of the time since the thread last did something; a few are
      // nearly all of it.
      return waited(
          nowNanos,
          threads[thread],
          (long) ((double) idleNanos * Math.pow(random.nextDouble(), 3)),
          choice < 7);
    }
    int depth = depths[thread];
    if (depth == 0 || (depth < MAX_DEPTH && random.nextBoolean())) {
      beginNanos[thread][depths[thread]++] = nowNanos;
      return new Begin(
          nowNanos,
          threads[thread],
          SpanKind.CALL,
          code.names[random.nextInt(code.names.length)],
          0,
          Stack.EMPTY);
    }
    totals.add(SpanKind.CALL, 1, nowNanos - beginNanos[thread][--depths[thread]]);
    return new End(nowNanos, threads[thread], SpanKind.CALL, "", 0, Outcome.UNKNOWN);
  }

  private Wait waited(long nowNanos, ThreadRef thread, long durationNanos, boolean monitor) {
    int lock = random.nextInt(LOCKS);
    Stack stack = code.stacks[lock * STACKS_PER_LOCK + random.nextInt(STACKS_PER_LOCK)];
    totals.add(monitor ? SpanKind.MONITOR_ENTER : SpanKind.PARK, 1, durationNanos);
    if (!monitor) {
      return new Wait(
          nowNanos,
          thread,
          durationNanos,
          SpanKind.PARK,
          PARK_CLASSES[lock % PARK_CLASSES.length],
          0,
          stack,
          -1,
          ThreadRef.NONE);
    }
    ThreadRef previousOwner =
        random.nextInt(5) == 0 ? threads[random.nextInt(THREADS)] : lastHolders[lock];
    lastHolders[lock] = thread;
    return new Wait(
        nowNanos,
        thread,
        durationNanos,
        SpanKind.MONITOR_ENTER,
        code.lockClasses[lock],
        0x7f00_0000_1000L + lock * 128L,
        stack,
        -1,
        previousOwner);
  }

  private GcInterval gc(long nowNanos) {
    int phase = random.nextInt(GC_PHASES);
    SpanKind kind = phase == 0 ? SpanKind.GC_PAUSE : SpanKind.GC_PHASE;
    long durationNanos = random.nextLong(stepNanos);
    totals.add(kind, 1, durationNanos);
    return new GcInterval(
        nowNanos,
        VM_THREAD,
        durationNanos,
        kind,
        phase == 0 ? "GC Pause" : code.phases[phase],
        "G1New",
        "G1 Evacuation Pause",
        phase == 0 ? 0 : 1,
        GcMode.PAUSED);
  }
}
