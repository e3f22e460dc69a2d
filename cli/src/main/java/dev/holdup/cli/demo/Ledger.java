package dev.holdup.cli.demo;

import java.util.concurrent.CountDownLatch;

/** A convoy. The flight recorder alone would blame three of the four waits on other victims. */
final class Ledger {
  void convoy() throws InterruptedException {
    CountDownLatch exporting = new CountDownLatch(1);
    Thread exporter = Threads.start("exporter", () -> export(exporting));
    exporting.await();
    for (int i = 1; i <= 4; i++) {
      Threads.start("checkout-" + i, this::post);
    }
    exporter.join();
  }

  private synchronized void export(CountDownLatch exporting) throws InterruptedException {
    exporting.countDown();
    Thread.sleep(1300);
  }

  private synchronized void post() throws InterruptedException {
    Thread.sleep(1);
  }
}
