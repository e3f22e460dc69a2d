package dev.holdup.it.agent;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Threads take turns at a lock, a monitor and a pool, mostly for a few milliseconds. It prints how
 * long they waited. Meanwhile an executor's worker parks both within its tasks and between them.
 */
@SuppressWarnings("LockNotBeforeTry")
final class ShortWaitsJvm {
  static final int THREADS = 4;
  static final int TURNS = 40;
  private static final Lock LOCK = new ReentrantLock(true);
  private static final Pool POOL = new Pool();
  private static final AtomicLong LOCKS_NANOS = new AtomicLong();
  private static final AtomicLong POOLS_NANOS = new AtomicLong();

  public static void main(String[] args) throws Exception {
    Threads threads = new Threads(args[0].equals("virtual"));
    CountDownLatch start = new CountDownLatch(1);
    for (Turn turn :
        List.<Turn>of(ShortWaitsJvm::atLock, ShortWaitsJvm::atMonitor, ShortWaitsJvm::atPool)) {
      threads.start(
          THREADS,
          "taker",
          () -> {
            start.await();
            for (int i = 0; i < TURNS; i++) {
              turn.take(i == TURNS / 2 ? 300 : 10);
              Thread.sleep(2);
            }
            Thread.sleep(2500);
          });
    }
    ThreadPoolExecutor executor =
        (ThreadPoolExecutor) Executors.newFixedThreadPool(1, task -> new Thread(task, "worker"));
    executor.prestartCoreThread();
    // The agent reads each thread once a second, and needs a reading from before its waits and one
    // after.
    Thread.sleep(3000);
    start.countDown();
    for (int i = 0; i < 10; i++) {
      executor.execute(() -> LockSupport.parkNanos(POOL, 3_000_000));
      Thread.sleep(30);
    }
    threads.join();
    executor.shutdown();
    System.out.println("locks=" + LOCKS_NANOS + " pools=" + POOLS_NANOS);
  }

  static final class Pool {
    final Semaphore free = new Semaphore(1, true);

    void borrow() throws InterruptedException {
      free.acquire();
    }
  }

  private interface Turn {
    void take(long millis) throws InterruptedException;
  }

  private static void atLock(long millis) throws InterruptedException {
    long startNanoTime = System.nanoTime();
    LOCK.lock();
    hold(LOCKS_NANOS, startNanoTime, millis);
    LOCK.unlock();
  }

  private static void atMonitor(long millis) throws InterruptedException {
    long startNanoTime = System.nanoTime();
    synchronized (ShortWaitsJvm.class) {
      hold(LOCKS_NANOS, startNanoTime, millis);
    }
  }

  private static void atPool(long millis) throws InterruptedException {
    long startNanoTime = System.nanoTime();
    POOL.borrow();
    hold(POOLS_NANOS, startNanoTime, millis);
    POOL.free.release();
  }

  private static void hold(AtomicLong waitedNanos, long startNanoTime, long millis)
      throws InterruptedException {
    waitedNanos.addAndGet(System.nanoTime() - startNanoTime);
    Thread.sleep(millis);
  }
}
