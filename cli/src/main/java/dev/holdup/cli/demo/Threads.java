package dev.holdup.cli.demo;

/** Starts the shop's threads. */
final class Threads {
  interface Task {
    void run() throws InterruptedException;
  }

  private Threads() {}

  static Thread start(String name, Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            name);
    thread.start();
    return thread;
  }
}
