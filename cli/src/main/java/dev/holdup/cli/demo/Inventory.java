package dev.holdup.cli.demo;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A long hold of a lock whose owner the flight recorder does not know. */
final class Inventory {
  private final Lock stock = new ReentrantLock();

  void longHold() throws InterruptedException {
    Threads.start("stocktake", this::countEverything).join();
  }

  private void countEverything() throws InterruptedException {
    stock.lock();
    try {
      Threads.start("picker-1", this::reserve);
      Threads.start("picker-2", this::reserve);
      Thread.sleep(4000);
    } finally {
      stock.unlock();
    }
  }

  private void reserve() throws InterruptedException {
    stock.lock();
    try {
      Thread.sleep(1);
    } finally {
      stock.unlock();
    }
  }
}
