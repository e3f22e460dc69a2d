package dev.holdup.cli.demo;

import java.util.concurrent.CountDownLatch;

/** A deadlock, of which the flight recorder shows nothing. */
final class Account {
  static void deadlock() {
    Account customer = new Account();
    Account merchant = new Account();
    CountDownLatch bothLocked = new CountDownLatch(2);
    Threads.start("payment", () -> customer.transferTo(merchant, bothLocked));
    Threads.start("refund", () -> merchant.transferTo(customer, bothLocked));
  }

  private synchronized void transferTo(Account other, CountDownLatch bothLocked)
      throws InterruptedException {
    bothLocked.countDown();
    bothLocked.await();
    other.credit();
  }

  private synchronized void credit() {}
}
