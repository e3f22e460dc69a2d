package dev.holdup.agent;

import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** A park that is going on, or a virtual thread's wait for a monitor. */
final class Park {
  enum Awaited {
    LOCK,
    MONITOR,
    OTHER_OBJECT,
    /** Its pool's next task. Known only of platform threads. */
    TASK,
    /** Or a sleep: there is no blocker. */
    IO;

    static Awaited of(@Nullable Object blocker) {
      boolean isLock =
          blocker instanceof AbstractOwnableSynchronizer || blocker instanceof StampedLock;
      return blocker == null ? IO : isLock ? LOCK : OTHER_OBJECT;
    }
  }

  /** Where a thread is blocked, and on which monitor if that is known. */
  record Blockage(String frames, @Nullable Class<?> monitorClass, int monitorHash) {
    static Blockage of(Snapshot snapshot, String frames) {
      Object monitor = snapshot.monitor();
      return new Blockage(
          frames, monitor == null ? null : monitor.getClass(), System.identityHashCode(monitor));
    }
  }

  final Thread thread;
  final Awaited awaited;
  final boolean isVirtual;

  /** 0 if it has none. */
  final long timeoutNanos;

  final long startNanoTime = System.nanoTime();

  /** Only the first waker has woken it. Two at the same instant may both be recorded. */
  boolean woken;

  /** A virtual thread that is pinned parks its carrier, which the JDK sees. */
  boolean pinned;

  /** Set once a sample has shown this wait for a monitor. */
  volatile @Nullable Blockage blockage;

  Park(Thread thread, Awaited awaited, boolean isVirtual, long timeoutNanos) {
    this.thread = thread;
    this.awaited = awaited;
    this.isVirtual = isVirtual;
    this.timeoutNanos = timeoutNanos;
  }
}
