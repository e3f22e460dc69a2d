package dev.holdup.producer.ftrace;

import dev.holdup.event.Hashes;
import dev.holdup.event.ThreadRef;
import dev.holdup.producer.read.TraceSink;
import java.util.LinkedHashMap;
import java.util.Map;

/** The best name and process known for each thread id. Lines often leave out one or both. */
final class KernelThreads {
  private static final int MAX_THREADS = 1 << 16;

  /** Every CPU has an idle task with id 0. They get ids above any that the kernel hands out. */
  private static final long FIRST_IDLE_ID = 1L << 30;

  private static final class Known {
    ThreadRef ref = ThreadRef.NONE;
    long nameHash;
  }

  private final Map<Long, Known> threads = new LinkedHashMap<>();
  private final TraceSink sink;

  KernelThreads(TraceSink sink) {
    this.sink = sink;
  }

  ThreadRef of(EventLine line) {
    boolean idle = line.threadId == 0;
    long cpu = Math.max(line.cpu, 0);
    Known known = known(idle ? FIRST_IDLE_ID + cpu : line.threadId);
    long nameHash = Hashes.combine(line.nameHash(), line.processId);
    if (nameHash != known.nameHash) {
      known.nameHash = nameHash;
      update(known, line.processId, idle ? "swapper/" + cpu : line.threadName());
    }
    return known.ref;
  }

  /** The thread, placed in the given process unless its own is known. */
  ThreadRef inProcess(ThreadRef thread, long processId) {
    return thread.processId() == 0 ? learn(processId, thread.threadId(), "") : thread;
  }

  /** An empty name, or a process id below 1, keeps what was known. */
  ThreadRef learn(long processId, long threadId, String name) {
    Known known = known(threadId);
    update(known, processId, name);
    return known.ref;
  }

  /** Empty if there has been no sign of the thread. */
  String nameOf(long threadId) {
    Known known = threads.get(threadId);
    return known == null ? "" : known.ref.name();
  }

  private static void update(Known known, long processId, String name) {
    ThreadRef old = known.ref;
    known.ref =
        new ThreadRef(
            processId > 0 ? processId : old.processId(),
            old.threadId(),
            name.isEmpty() ? old.name() : name);
  }

  private Known known(long threadId) {
    Known known = threads.get(threadId);
    if (known == null) {
      if (threads.size() == MAX_THREADS) {
        threads.remove(threads.keySet().iterator().next());
        sink.count("forgottenThreadNames", 1);
      }
      known = new Known();
      known.ref = new ThreadRef(0, threadId, "");
      threads.put(threadId, known);
    }
    return known;
  }
}
