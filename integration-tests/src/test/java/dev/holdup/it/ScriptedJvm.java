package dev.holdup.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Idles until a line of its input starts its trouble. A second line releases the locks, and a third
 * ends it.
 */
final class ScriptedJvm {
  static final class Ledger {}

  static final class Account {}

  private interface Task {
    void run() throws Exception;
  }

  private static final CountDownLatch RELEASE = new CountDownLatch(1);

  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    idle();
    System.out.println("ready");
    in.readLine();
    start("exporter", ScriptedJvm::exportLedger);
    start("stocktake", ScriptedJvm::countStock);
    start("reporter", ScriptedJvm::holdTheOnlyConnection);
    deadlock();
    in.readLine();
    RELEASE.countDown();
    in.readLine();
    System.exit(0);
  }

  /** Every consumer wakes after two seconds, since only a finished park is recorded. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private static void idle() {
    List<ExecutorService> pools =
        List.of(
            Executors.newSingleThreadExecutor(),
            Executors.newCachedThreadPool(),
            new ForkJoinPool(2));
    List<BlockingQueue<String>> queues =
        List.of(
            new LinkedBlockingQueue<>(),
            new ArrayBlockingQueue<>(9),
            new SynchronousQueue<>(),
            new LinkedTransferQueue<>());
    queues.forEach(
        queue ->
            start(
                "consumer",
                () -> {
                  while (true) {
                    queue.take();
                  }
                }));
    Executors.newScheduledThreadPool(2)
        .scheduleWithFixedDelay(
            () -> queues.forEach(queue -> queue.offer("work")), 0, 2, TimeUnit.SECONDS);
    new Timer()
        .schedule(
            new TimerTask() {
              @Override
              public void run() {
                pools.forEach(pool -> pool.execute(() -> {}));
              }
            },
            0,
            2000);
  }

  private static void exportLedger() throws InterruptedException {
    Ledger ledger = new Ledger();
    synchronized (ledger) {
      for (int i = 0; i < 4; i++) {
        start("victim-" + i, () -> enter(ledger));
      }
      RELEASE.await();
    }
  }

  private static void countStock() throws InterruptedException {
    Lock stock = new ReentrantLock();
    stock.lock();
    try {
      for (int i = 0; i < 3; i++) {
        start("picker-" + i, () -> reserve(stock));
      }
      RELEASE.await();
    } finally {
      stock.unlock();
    }
  }

  private static void reserve(Lock stock) throws InterruptedException {
    stock.lock();
    try {
      Thread.sleep(1);
    } finally {
      stock.unlock();
    }
  }

  private static void holdTheOnlyConnection() throws Exception {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl("jdbc:h2:mem:shop");
    pool.setMaximumPoolSize(1);
    pool.setConnectionTimeout(TimeUnit.MINUTES.toMillis(3));
    try (Connection unused = pool.getConnection()) {
      start("borrower", () -> pool.getConnection().close());
      while (pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 0) {
        Thread.sleep(10);
      }
      Thread.sleep(1500);
    }
  }

  private static void deadlock() {
    Account[] accounts = {new Account(), new Account()};
    CountDownLatch bothHeld = new CountDownLatch(2);
    for (int i = 0; i < 2; i++) {
      Account mine = accounts[i];
      Account other = accounts[1 - i];
      start(
          "transfer-" + i,
          () -> {
            synchronized (mine) {
              bothHeld.countDown();
              bothHeld.await();
              enter(other);
            }
          });
    }
  }

  private static void enter(Object monitor) throws InterruptedException {
    synchronized (monitor) {
      Thread.sleep(1);
    }
  }

  private static void start(String name, Task task) {
    new Thread(
            () -> {
              try {
                task.run();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            },
            name)
        .start();
  }
}
