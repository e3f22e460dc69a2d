package dev.holdup.producer.jfr;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** Records itself into the folder given as its second argument. */
final class RecordedProgram {
  static final class Mailbox {}

  static volatile Object garbage;

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[1]);
    try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      Stream.of(
              "JavaMonitorEnter",
              "ThreadPark",
              "Compilation",
              "CompilerPhase",
              "CompilerInlining",
              "SafepointEnd",
              "GCPhasePauseLevel3")
          .forEach(name -> recording.enable("jdk." + name).withThreshold(Duration.ZERO));
      recording.enable("jdk.ThreadDump").with("period", "everyChunk");
      recording.start();
      if (args[0].equals("collect")) {
        collect();
      } else {
        waitInManyWays(recording, folder);
      }
      recording.dump(folder.resolve("whole.jfr"));
    }
  }

  private static void collect() {
    for (int i = 1; i <= 3000; i++) {
      garbage = new byte[50_000];
      if (i % 1000 == 0) {
        System.gc();
      }
    }
  }

  private static void waitInManyWays(Recording recording, Path folder) throws Exception {
    LockSupport.parkNanos(new Mailbox(), 3_000_000);
    LockSupport.parkUntil(new Mailbox(), System.currentTimeMillis() + 300);
    LockSupport.unpark(Thread.currentThread());
    LockSupport.parkNanos(new Mailbox(), Long.MAX_VALUE);
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park(new Mailbox());
    recording.dump(folder.resolve("early.jfr"));

    Path chunk;
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("jdk.jfr.repository")))) {
      chunk =
          files
              .max((a, b) -> Long.compare(header(a).startNanos(), header(b).startNanos()))
              .orElseThrow();
    }
    ChunkHeader flushed;
    do {
      LockSupport.parkNanos(5_000_000);
      flushed = header(chunk);
    } while (flushed.metadataAt() == 0);
    Files.copy(chunk, folder.resolve("unfinished.jfr"));

    deadlockUnderOneName();
    Mailbox mailbox = new Mailbox();
    Thread notified = start("notified", () -> await(mailbox));
    awaitState(notified, Thread.State.WAITING);
    awaitState(start("listener", () -> await(mailbox)), Thread.State.WAITING);
    synchronized (mailbox) {
      mailbox.notify();
      awaitState(notified, Thread.State.BLOCKED);
      recording.dump(folder.resolve("stuck.jfr"));
    }
  }

  private static ChunkHeader header(Path chunk) {
    try {
      return ChunkHeader.parse(Files.readAllBytes(chunk), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // These locks are never released.
  private static void deadlockUnderOneName() throws InterruptedException {
    ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock(), new ReentrantLock()};
    CountDownLatch allHeld = new CountDownLatch(locks.length);
    for (int i = 0; i < locks.length; i++) {
      ReentrantLock mine = locks[i];
      ReentrantLock next = locks[(i + 1) % locks.length];
      start(
          "a \"triplet\"",
          () -> {
            mine.lock();
            allHeld.countDown();
            while (allHeld.getCount() > 0) {
              Thread.onSpinWait();
            }
            next.lock();
          });
    }
    while (!Stream.of(locks).allMatch(ReentrantLock::hasQueuedThreads)) {
      Thread.sleep(10);
    }
  }

  @SuppressWarnings("WaitNotInLoop")
  private static void await(Mailbox mailbox) {
    synchronized (mailbox) {
      try {
        mailbox.wait();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) {
      Thread.sleep(10);
    }
  }
}
