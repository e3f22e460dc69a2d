package dev.holdup.benchmarks.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The watched JVM. Its arguments are {@code locks}, {@code cpu} or {@code quiet}, and a number of
 * pool threads that share 200 small tasks a second. It answers each line of its input with one.
 */
public final class Workload {
  private static final int LOCKING_THREADS = 16;
  private static final Object MONITOR = new Object();
  private static final Lock LOCK = new ReentrantLock();
  private static final LongAdder OPERATIONS = new LongAdder();
  private static final LongAdder CHECKSUM = new LongAdder();

  private Workload() {}

  public static void main(String[] args) throws Exception {
    boolean locking = args[0].equals("locks");
    int count =
        locking
            ? LOCKING_THREADS
            : args[0].equals("cpu") ? Runtime.getRuntime().availableProcessors() : 0;
    List<Thread> workers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      workers.add(
          start(
              () -> {
                while (true) {
                  operate(locking);
                }
              }));
    }
    startPool(Integer.parseInt(args[1]));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ");
      System.out.println(
          switch (words[0]) {
            case "deadlock" -> deadlock(Class.forName(words[1]));
            case "wait" -> longWait(Class.forName(words[1]));
            default -> OPERATIONS.sum() + " " + cpuNanos(workers);
          });
    }
    System.exit(0);
  }

  private static void operate(boolean locking) {
    compute(1000);
    if (locking) {
      synchronized (MONITOR) {
        compute(500);
      }
      LOCK.lock();
      try {
        compute(500);
      } finally {
        LOCK.unlock();
      }
    }
    OPERATIONS.increment();
  }

  private static void compute(int rounds) {
    long value = System.nanoTime();
    for (int i = 0; i < rounds; i++) {
      value = (value ^ value >>> 29) * 0x9E3779B97F4A7C15L;
    }
    CHECKSUM.add(value);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the JVM exits.
  private static void startPool(int threads) {
    if (threads > 0) {
      ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(threads);
      pool.prestartAllCoreThreads();
      Executors.newScheduledThreadPool(1)
          .scheduleAtFixedRate(() -> pool.execute(() -> compute(100)), 0, 5, TimeUnit.MILLISECONDS);
    }
  }

  @SuppressWarnings("deprecation") // Its replacement came with JDK 19.
  private static long cpuNanos(List<Thread> threads) {
    return threads.stream()
        .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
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
