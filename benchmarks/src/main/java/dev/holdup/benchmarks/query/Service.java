package dev.holdup.benchmarks.query;

import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.ExecutorReading;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.publish.SourceOptions;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** A live source that serves requests, waits for locks and collects garbage. */
public final class Service {
  private static final int THREADS = 16;
  private static final int LOCKS = 4;
  private static final List<ThreadRef> WORKERS =
      IntStream.range(0, THREADS).mapToObj(i -> new ThreadRef(1, i + 1, "worker-" + i)).toList();
  private static final List<Stack> SITES =
      IntStream.range(0, LOCKS)
          .mapToObj(
              i -> Stack.of("shop.Store" + i + ".put", "shop.Orders.post", "java.lang.Thread.run"))
          .toList();

  private final BatchingSink sink;
  private final List<String> names;
  private final SplittableRandom random;
  private long calls;

  public Service(Publisher publisher, String id, Map<String, String> labels, List<String> names) {
    this.sink = publisher.open(new SourceOptions(id, id, "benchmark", labels, true, false));
    this.names = names;
    this.random = new SplittableRandom(id.hashCode());
    sink.wallClock(0);
  }

  /** Calls of each name, two waits and a pause, all ending at this time. */
  public void work(long timeNanos, int callsPerName) {
    for (String name : names) {
      for (int i = 0; i < callsPerName; i++) {
        sink.event(new Interval(timeNanos, worker(), duration(), SpanKind.CALL, name, Stack.EMPTY));
      }
    }
    calls += (long) names.size() * callsPerName;
    for (int i = 0; i < 2; i++) {
      int lock = random.nextInt(LOCKS);
      sink.event(
          new Wait(
              timeNanos,
              worker(),
              duration(),
              SpanKind.MONITOR_ENTER,
              "shop.Store",
              lock + 1,
              SITES.get(lock),
              -1,
              worker()));
    }
    sink.event(
        new GcInterval(
            timeNanos,
            ThreadRef.NONE,
            duration(),
            SpanKind.GC_PAUSE,
            "Young",
            "G1",
            "Evacuation",
            0,
            GcMode.PAUSED));
  }

  /**
   * Ends now: for five seconds, workers have queued for a cache whose holder read from a socket.
   */
  void outage(long timeNanos) {
    long lengthNanos = TimeUnit.SECONDS.toNanos(5);
    ThreadRef holder = WORKERS.get(0);
    sink.event(
        new Interval(
            timeNanos,
            holder,
            lengthNanos,
            SpanKind.SOCKET_READ,
            "pricing:8080",
            Stack.of("java.net.Socket$SocketInputStream.read", "shop.Prices.load:31")));
    for (int i = 1; i < THREADS; i++) {
      sink.event(
          new Wait(
              timeNanos + i,
              WORKERS.get(i),
              lengthNanos - 1000L * i,
              SpanKind.MONITOR_ENTER,
              "shop.Prices",
              LOCKS + 1,
              Stack.of("shop.Prices.get:15", "java.lang.Thread.run"),
              -1,
              WORKERS.get(i - 1)));
    }
  }

  /** A reading of the pool of workers. */
  void readExecutor(long timeNanos) {
    int busy = random.nextInt(THREADS + 1);
    long queued = busy == THREADS ? 1 : 0;
    sink.event(
        new ExecutorReading(
            timeNanos,
            worker(),
            THREADS,
            busy,
            THREADS,
            queued,
            queued * duration(),
            ExecutorKind.POOL));
  }

  public void flush() {
    sink.flush();
  }

  public long calls() {
    return calls;
  }

  private ThreadRef worker() {
    return WORKERS.get(random.nextInt(THREADS));
  }

  /** From 10 µs to 10 ms, evenly on a log scale, so that sketches have many bins. */
  private long duration() {
    return (long) (10_000 * Math.pow(1000, random.nextDouble()));
  }
}
