package dev.holdup.producer.openj9;

import dev.holdup.event.ThreadRef;
import java.util.ArrayDeque;
import java.util.Deque;

/** What is remembered of one thread. */
final class TracedThread {
  ThreadRef ref;

  /** The VM reuses the id of a thread that has ended. */
  boolean ended;

  int exclusiveDepth;

  /** Innermost first. */
  final Deque<Calls.Entry> openEntries = new ArrayDeque<>();

  boolean compiling;
  long compileStartNanos;
  String compileLevel = "";

  TracedThread(long id) {
    ref = new ThreadRef(0, id, "");
  }

  void rename(String name) {
    ref = new ThreadRef(0, ref.threadId(), name.equals("(unnamed thread)") ? "" : name);
    ended = false;
  }

  void forgetOpenPairs() {
    exclusiveDepth = 0;
    openEntries.clear();
    compiling = false;
  }
}
