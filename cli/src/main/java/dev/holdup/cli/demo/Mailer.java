package dev.holdup.cli.demo;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** Back-pressure: a producer waits for room in a queue. */
final class Mailer {
  private final BlockingQueue<String> receipts = new ArrayBlockingQueue<>(1);

  void backPressure() throws InterruptedException {
    Thread orders = Threads.start("orders", this::sendReceipts);
    Thread.sleep(1800);
    receipts.take();
    orders.join();
  }

  private void sendReceipts() throws InterruptedException {
    receipts.put("first");
    receipts.put("second");
  }
}
