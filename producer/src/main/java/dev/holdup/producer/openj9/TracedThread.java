package dev.holdup.producer.openj9;

import dev.holdup.event.ThreadRef;
import java.util.ArrayDeque;
import java.util.Deque;

/** What is remembered of one thread. */
final class TracedThread {
  ThreadRef ref;

  /** Until it is, the thread goes by its id, written as in the trace. */
  boolean named;

  /** The VM reuses the id of a thread that has ended. */
  boolean ended;

  int exclusiveDepth;

  /** Innermost first. */
  final Deque<Calls.Entry> openEntries = new ArrayDeque<>();

  boolean compiling;
  long compileStartNanos;
  String compileLevel = "";

  TracedThread(long id) {
    ref = new ThreadRef(0, id, "0x" + Long.toHexString(id));
  }

  void rename(String name) {
    named = !name.isEmpty() && !name.equals("(unnamed thread)");
    ref = new ThreadRef(0, ref.threadId(), named ? name : "0x" + Long.toHexString(ref.threadId()));
    ended = false;
  }

  void forgetOpenPairs() {
    exclusiveDepth = 0;
    openEntries.clear();
    compiling = false;
  }
}
