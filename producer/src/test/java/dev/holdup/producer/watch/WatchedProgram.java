package dev.holdup.producer.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Does what each line of its input says, and exits when the input ends. */
final class WatchedProgram {
  private static final ReentrantLock LOCK = new ReentrantLock();

  @SuppressWarnings("LockNotBeforeTry") // A later line releases it.
  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.out.println("ready");
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      switch (line) {
        case "hold" -> {
          LOCK.lock();
          start(
              "waiter",
              () -> {
                LOCK.lock();
                LOCK.unlock();
              });
        }
        case "release" -> LOCK.unlock();
        case "crowd" -> {
          for (int i = 0; i < 300; i++) {
            start("timer-" + i, () -> parkForEver(100_000_000));
          }
          start(
              "idle",
              () -> {
                try {
                  new CountDownLatch(1).await();
                } catch (InterruptedException e) {
                  throw new IllegalStateException(e);
                }
              });
        }
        case "deadlock" -> {
          Object first = new Object();
          Object second = new Object();
          Phaser bothHeld = new Phaser(2);
          start("left", () -> lockBoth(first, second, bothHeld));
          start("right", () -> lockBoth(second, first, bothHeld));
        }
        case "spin" ->
            start(
                "spinner",
                () -> {
                  Thread.currentThread().interrupt();
                  parkForEver(1_000_000_000);
                });
        default -> throw new IllegalArgumentException(line);
      }
    }
  }

  private static void lockBoth(Object outer, Object inner, Phaser bothHeld) {
    synchronized (outer) {
      bothHeld.arriveAndAwaitAdvance();
      synchronized (inner) {
        bothHeld.arrive();
      }
    }
  }

  private static void parkForEver(long nanosAtATime) {
    while (true) {
      LockSupport.parkNanos(nanosAtATime);
    }
  }

  private static void start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
  }
}
