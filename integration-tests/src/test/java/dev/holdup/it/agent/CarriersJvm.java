package dev.holdup.it.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Virtual threads pin both of two carriers, and then {@link #LATECOMERS} more are started. */
@SuppressWarnings("LockNotBeforeTry")
final class CarriersJvm {
  static final int LATECOMERS = 30;

  private static final Lock LOCK = new ReentrantLock();
  private static int silentPort;

  private static final class Taxes {
    static final int RATE = fetch();
  }

  private static final class Currencies {
    static final int RATE = fetch();
  }

  public static void main(String[] args) throws Exception {
    Threads threads = new Threads(true);
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      silentPort = silent.getLocalPort();
      switch (args[0]) {
        case "initialisers" -> pinInInitialisers(threads);
        case "lock" -> pinBehindUnmountedThread(threads);
        default -> pinAtMonitorForAWhile(threads);
      }
      Thread.sleep(300);
      threads.start(LATECOMERS, "latecomer", () -> {});
      // Beside many JVMs that start, the agent's samples can be several seconds apart.
      Thread.sleep(14_000);
      System.exit(0);
    }
  }

  private static void pinInInitialisers(Threads threads) throws InterruptedException {
    threads.start("taxes", () -> System.out.println(Taxes.RATE));
    Thread.sleep(1000);
    startBystanders(threads);
    threads.start("currencies", () -> System.out.println(Currencies.RATE));
  }

  /** Before JDK 24. It ends, and so do the waits of the bystanders. */
  private static void pinAtMonitorForAWhile(Threads threads) throws InterruptedException {
    threads.start("exporter", () -> export(12_000));
    Thread.sleep(1000);
    startBystanders(threads);
    threads.start("importer", () -> export(0));
  }

  private static synchronized void export(long millis) throws InterruptedException {
    Thread.sleep(millis);
  }

  /** These are not to blame: with a carrier, their lock's holder would be done in a moment. */
  private static void startBystanders(Threads threads) throws InterruptedException {
    CountDownLatch held = new CountDownLatch(1);
    threads.start(
        "holder",
        () -> {
          LOCK.lock();
          threads.start(5, "bystander", CarriersJvm::passThrough);
          Thread.sleep(100);
          held.countDown();
          Thread.sleep(200);
          LOCK.unlock();
        });
    held.await();
  }

  /** Before JDK 24: the lock is free, but the thread whose turn it is finds no carrier. */
  private static void pinBehindUnmountedThread(Threads threads) throws InterruptedException {
    LOCK.lock();
    threads.start("first", CarriersJvm::passThrough);
    Thread.sleep(300);
    threads.start(2, "pinned", CarriersJvm::passThroughInMonitor);
    Thread.sleep(300);
    LOCK.unlock();
  }

  private static void passThroughInMonitor() {
    synchronized (Thread.currentThread()) {
      passThrough();
    }
  }

  private static void passThrough() {
    LOCK.lock();
    LOCK.unlock();
  }

  private static int fetch() {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), silentPort)) {
      return socket.getInputStream().read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
