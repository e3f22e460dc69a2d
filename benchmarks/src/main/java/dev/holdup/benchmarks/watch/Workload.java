package dev.holdup.benchmarks.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The watched JVM. Its arguments are a kind of work, and a number of pool threads that share 200
 * small tasks a second. With a "v" after that number, they and the workers are virtual threads. It
 * answers each line of its input with one.
 */
public final class Workload {
  static final String ANSWER = "answer:";

  private static final int WORKERS = 16;
  private static final int OPERATIONS_PER_YIELD = 256;
  private static final int ROUNDS_PER_HANDOFF = Integer.getInteger("work", 0);
  private static final Object MONITOR = new Object();
  private static final Lock LOCK = new ReentrantLock();
  private static final LongAdder OPERATIONS = new LongAdder();
  private static final LongAdder CHECKSUM = new LongAdder();
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private interface Step {
    void run(long number) throws Exception;
  }

  private Workload() {}

  public static void main(String[] args) throws Exception {
    boolean virtual = args[1].endsWith("v");
    ThreadFactory factory = virtual ? virtualThreads() : body -> new Thread(body, "worker");
    startPool(Integer.parseInt(args[1].replace("v", "")), virtual ? factory : Thread::new);
    for (Step step : steps(args[0], virtual)) {
      factory.newThread(() -> repeat(step)).start();
    }
    PrintStream out = System.out;
    // The CPU time of virtual threads is that of their carriers.
    long[] workers =
        args[0].equals("shop") ? startShop() : idsOf(virtual ? "ForkJoinPool-1-worker" : "worker");
    long[] sampler = {};
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ");
      sampler = words[0].equals("sampler") ? idsOf("holdup-sampler") : sampler;
      List<Long> answer =
          switch (words[0]) {
            case "deadlock" -> List.of(deadlock(Class.forName(words[1])));
            case "wait" -> List.of(longWait(Class.forName(words[1])));
            case "sampler" -> List.of((long) sampler.length);
            case "heap" -> List.of(liveHeapBytes());
            default ->
                List.of(System.nanoTime(), OPERATIONS.sum(), cpuNanos(workers), cpuNanos(sampler));
          };
      out.println(
          answer.stream().map(String::valueOf).collect(Collectors.joining(" ", ANSWER + " ", "")));
    }
    System.exit(0);
  }

  /** Returns Tomcat's threads. The shop's log must not come between the answers. */
  private static long[] startShop() throws ReflectiveOperationException, IOException {
    System.setOut(new PrintStream("/dev/null", UTF_8));
    Class.forName("shop.Shop")
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[0]);
    return idsOf("http-nio");
  }

  /** One for each worker. */
  private static List<Step> steps(String kind, boolean virtual) {
    return switch (kind) {
      case "cpu" -> List.of(number -> computeAndYield(1000, virtual, number));
      case "locks" -> Collections.nCopies(WORKERS, number -> takeLocks(virtual, number));
      case "handoff" -> ring();
      case "churn" -> List.of(Workload::churn);
      default -> List.of();
    };
  }

  private static void repeat(Step step) {
    try {
      for (long number = 0; ; number++) {
        step.run(number);
        OPERATIONS.increment();
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static void takeLocks(boolean virtual, long number) {
    compute(1000);
    synchronized (MONITOR) {
      computeAndYield(500, virtual, number);
    }
    LOCK.lock();
    try {
      computeAndYield(500, virtual, number + OPERATIONS_PER_YIELD / 2);
    } finally {
      LOCK.unlock();
    }
  }

  /** Nothing preempts a virtual thread, so without this no other would run or meet a held lock. */
  @SuppressWarnings("ThreadPriorityCheck")
  private static void computeAndYield(int rounds, boolean virtual, long number) {
    compute(rounds);
    if (virtual && number % OPERATIONS_PER_YIELD == 0) {
      Thread.yield();
    }
  }

  /** One task goes round the workers' queues, so that each operation is a park and a wake-up. */
  private static List<Step> ring() {
    List<BlockingQueue<Object>> queues =
        Stream.<BlockingQueue<Object>>generate(LinkedBlockingQueue::new).limit(WORKERS).toList();
    queues.get(0).add(new Object());
    return IntStream.range(0, WORKERS)
        .<Step>mapToObj(
            i ->
                number -> {
                  Object task = queues.get(i).take();
                  compute(ROUNDS_PER_HANDOFF);
                  queues.get((i + 1) % WORKERS).add(task);
                })
        .toList();
  }

  /** Ever new threads wait for ever new locks, at many depths of stack: what a leak would keep. */
  private static void churn(long number) throws InterruptedException {
    Object lock = new Object();
    synchronized (lock) {
      for (int i = 0; i < 4; i++) {
        int depth = (int) ((4 * number + i) % 50);
        start(() -> enterAtDepth(lock, depth));
      }
      Thread.sleep(number % 4 == 0 ? 1200 : 150);
    }
  }

  private static void enterAtDepth(Object lock, int depth) {
    if (depth == 0) {
      enter(lock);
    } else {
      enterAtDepth(lock, depth - 1);
    }
  }

  private static void compute(int rounds) {
    long value = System.nanoTime();
    for (int i = 0; i < rounds; i++) {
      value = (value ^ value >>> 29) * 0x9E3779B97F4A7C15L;
    }
    CHECKSUM.add(value);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the JVM exits.
  private static void startPool(int threads, ThreadFactory factory) {
    if (threads > 0) {
      ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(threads, factory);
      pool.prestartAllCoreThreads();
      Executors.newScheduledThreadPool(1)
          .scheduleWithFixedDelay(
              () -> pool.execute(() -> compute(100)), 0, 5, TimeUnit.MILLISECONDS);
    }
  }

  /** This is compiled for JDK 17, which has none. */
  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }

  private static long[] idsOf(String namePrefix) {
    return Stream.of(THREADS.getThreadInfo(THREADS.getAllThreadIds()))
        .filter(info -> info != null && info.getThreadName().startsWith(namePrefix))
        .mapToLong(ThreadInfo::getThreadId)
        .toArray();
  }

  private static long cpuNanos(long[] ids) {
    return LongStream.of(ids).map(id -> Math.max(0, THREADS.getThreadCpuTime(id))).sum();
  }

  private static long liveHeapBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  /** Returns when it formed, in epoch milliseconds. */
  private static long deadlock(Class<?> lockClass) throws ReflectiveOperationException {
    Object[] locks = {
      lockClass.getConstructor().newInstance(), lockClass.getConstructor().newInstance()
    };
    Phaser bothHeld = new Phaser(3);
    for (int i = 0; i < 2; i++) {
      Object mine = locks[i];
      Object other = locks[1 - i];
      start(
          () -> {
            synchronized (mine) {
              bothHeld.arriveAndAwaitAdvance();
              enter(other);
            }
          });
    }
    bothHeld.arriveAndAwaitAdvance();
    return System.currentTimeMillis();
  }

  /** Returns when it ended, in epoch milliseconds. */
  private static long longWait(Class<?> lockClass)
      throws ReflectiveOperationException, InterruptedException {
    Object lock = lockClass.getConstructor().newInstance();
    synchronized (lock) {
      start(() -> enter(lock));
      Thread.sleep(500);
    }
    return System.currentTimeMillis();
  }

  private static void enter(Object lock) {
    synchronized (lock) {
      OPERATIONS.increment();
    }
  }

  private static Thread start(Runnable body) {
    Thread thread = new Thread(body);
    thread.start();
    return thread;
  }
}
