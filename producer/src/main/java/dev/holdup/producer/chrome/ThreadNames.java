package dev.holdup.producer.chrome;

import dev.holdup.event.Hashes;
import dev.holdup.event.ThreadRef;
import dev.holdup.producer.read.TraceSink;
import java.util.HashMap;
import java.util.Map;

/** The names from {@code thread_name} events, which may come after all of a thread's others. */
final class ThreadNames {
  private static final int MAX_THREADS = 1 << 16;

  private final Map<Long, ThreadRef> threads = new HashMap<>();
  private final TraceSink sink;

  ThreadNames(TraceSink sink) {
    this.sink = sink;
  }

  void name(long processId, long threadId, String name) {
    ThreadRef thread = new ThreadRef(processId, threadId, name);
    if (threads.size() < MAX_THREADS || threads.containsKey(thread.key())) {
      threads.put(thread.key(), thread);
    } else {
      sink.count("forgottenThreadNames", 1);
    }
  }

  void nameIfUnnamed(long processId, long threadId, String name) {
    if (get(processId, threadId).name().isEmpty()) {
      name(processId, threadId, name);
    }
  }

  ThreadRef get(long processId, long threadId) {
    ThreadRef named = threads.get(Hashes.combine(processId, threadId));
    return named != null ? named : new ThreadRef(processId, threadId, "");
  }
}
