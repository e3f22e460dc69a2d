package dev.holdup.agent;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Runs periodic work that may be slow on a thread of its own. One thread of the recorder writes all
 * periodic events and flushes, and must not wait for a stack while the JVM is starved of CPU.
 */
final class Errand implements AutoCloseable {
  /** The recorder flushes next, so work that is done by then is read a second sooner. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long CLOSING_MILLIS = TimeUnit.SECONDS.toMillis(5);

  private final Thread thread;
  private boolean due;
  private boolean closed;

  /** The work must not throw. */
  Errand(String threadName, Runnable work) {
    thread = new Thread(null, () -> serve(work), threadName, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
  }

  void start() {
    thread.start();
  }

  /** Has the work done once, unless it is still being done. */
  synchronized void run() {
    if (!due) {
      due = true;
      notifyAll();
      await(() -> !due, PATIENCE_NANOS);
    }
  }

  private void serve(Runnable work) {
    while (awaitTurn()) {
      work.run();
      finishTurn();
    }
  }

  private synchronized boolean awaitTurn() {
    await(() -> due, Long.MAX_VALUE);
    return !closed;
  }

  private synchronized void finishTurn() {
    due = false;
    notifyAll();
  }

  private void await(BooleanSupplier condition, long nanos) {
    long startNanoTime = System.nanoTime();
    for (long left = nanos;
        left > 0 && !closed && !condition.getAsBoolean();
        left = nanos - (System.nanoTime() - startNanoTime)) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException | OutOfMemoryError ignored) {
        // Applications that interrupt every thread do not mean this one. Only close() ends it.
      }
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try {
      thread.join(CLOSING_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
