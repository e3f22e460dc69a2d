package dev.holdup.producer.watch;

import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.producer.jfr.JavaNames;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeData;

/**
 * One look at one thread.
 *
 * @param lock the class and identity hash of what it waits on, or ""
 * @param waits how often it has parked, slept or waited
 * @param progress changes whenever it starts another wait of any kind
 */
record ThreadState(
    ThreadRef thread,
    boolean blocked,
    String lock,
    ThreadRef owner,
    long waits,
    long progress,
    Stack stack) {
  /** From the open form of a {@link java.lang.management.ThreadInfo}. */
  static ThreadState of(CompositeData info, long processId) {
    long ownerId = (Long) info.get("lockOwnerId");
    long waits = (Long) info.get("waitedCount");
    String lock = (String) info.get("lockName");
    return new ThreadState(
        new ThreadRef(processId, (Long) info.get("threadId"), (String) info.get("threadName")),
        "BLOCKED".equals(info.get("threadState")),
        lock == null ? "" : lock,
        ownerId < 0
            ? ThreadRef.NONE
            : new ThreadRef(processId, ownerId, (String) info.get("lockOwnerName")),
        waits,
        waits + (Long) info.get("blockedCount"),
        JavaNames.stack(
            Stream.of((CompositeData[]) info.get("stackTrace")).map(ThreadState::frame).toList()));
  }

  private static StackTraceElement frame(CompositeData frame) {
    return new StackTraceElement(
        (String) frame.get("className"),
        (String) frame.get("methodName"),
        null,
        (Integer) frame.get("lineNumber"));
  }

  /** It wakes for each flush or call, and runs none of the program's code. */
  boolean servesTheWatcher() {
    return thread.name().equals("JFR Periodic Tasks")
        || thread.name().startsWith("JMX server connection timeout ");
  }

  boolean isInSameWait(ThreadState other) {
    return progress == other.progress && lock.equals(other.lock);
  }

  long id() {
    return thread.threadId();
  }

  String lockClass() {
    return JavaNames.className(lock.substring(0, Math.max(0, lock.lastIndexOf('@'))));
  }

  /** With an owner and no known lock class, only the stack tells a custom lock from Object.wait. */
  boolean mayWaitForLock() {
    return !lock.isEmpty() && (blocked || !owner.isNone() || JavaNames.isLock(lock));
  }

  /** Needs the stack. */
  boolean waitsForLock() {
    return mayWaitForLock()
        && (blocked || (!stack.isEmpty() && stack.frames().get(0).contains("Unsafe.park")));
  }

  /** A notify makes such a thread blocked without running it. */
  boolean mayBeInObjectWait() {
    return !blocked && !lock.isEmpty() && !lock.startsWith("java.util.concurrent.");
  }
}
