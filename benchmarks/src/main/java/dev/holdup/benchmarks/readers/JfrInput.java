package dev.holdup.benchmarks.readers;

import dev.holdup.producer.jfr.JfrFormat;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceFormat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import jdk.jfr.Recording;

/** Records this JVM with no threshold while 32 threads park and contend at 64 stack depths. */
public final class JfrInput implements ReaderInput {
  private static final int THREADS = 32;
  private static final int STACKS = 64;

  private final List<Object> locks = List.of(new Object(), new long[0], new int[0]);
  private volatile boolean done;

  /** The benchmark of commands uses it too. */
  public JfrInput() {}

  @Override
  public String name() {
    return "jfr";
  }

  @Override
  public TraceFormat format() {
    return new JfrFormat();
  }

  @Override
  public ReadOptions write(Path file, long sizeBytes) throws IOException {
    ExecutorService workers = Executors.newFixedThreadPool(THREADS);
    try (Recording recording = new Recording()) {
      Stream.of(
              "JavaMonitorEnter",
              "ThreadPark",
              "GarbageCollection",
              "GCPhasePause",
              "JVMInformation",
              "DataLoss")
          .forEach(name -> recording.enable("jdk." + name).withThreshold(Duration.ZERO));
      recording.start();
      done = false;
      for (int i = 0; i < THREADS; i++) {
        workers.execute(this::work);
      }
      while (recording.getSize() < sizeBytes) {
        Thread.sleep(50);
      }
      recording.stop();
      recording.dump(file);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted while recording");
    } finally {
      done = true;
      workers.shutdown();
    }
    return ReadOptions.NONE;
  }

  private void work() {
    while (!done) {
      int choice = ThreadLocalRandom.current().nextInt(STACKS);
      waitBelow(choice / 4, locks.get(choice % locks.size()), choice % 4 == 0);
    }
  }

  private static void waitBelow(int frames, Object lock, boolean contend) {
    if (frames > 0) {
      waitBelow(frames - 1, lock, contend);
    } else if (contend) {
      synchronized (lock) {
        LockSupport.parkNanos(lock, 1);
      }
    } else {
      // With a permit at hand the park returns at once, which fills the recording quickly.
      LockSupport.unpark(Thread.currentThread());
      LockSupport.park(lock);
    }
  }
}
