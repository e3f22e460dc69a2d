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
      if (args[0].equals("initialisers")) {
        pinInInitialisers(threads);
      } else {
        pinBehindUnmountedThread(threads);
      }
      Thread.sleep(300);
      threads.start(LATECOMERS, "latecomer", () -> {});
      Thread.sleep(8000);
      System.exit(0);
    }
  }

  /** Those that wait for the lock are not to blame: its holder would be done in a moment. */
  private static void pinInInitialisers(Threads threads) throws InterruptedException {
    CountDownLatch held = new CountDownLatch(1);
    threads.start("taxes", () -> System.out.println(Taxes.RATE));
    Thread.sleep(1000);
    threads.start(
        "holder",
        () -> {
          LOCK.lock();
          threads.start(5, "waiter", CarriersJvm::passThrough);
          Thread.sleep(100);
          held.countDown();
          Thread.sleep(500);
          LOCK.unlock();
        });
    held.await();
    threads.start("currencies", () -> System.out.println(Currencies.RATE));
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
