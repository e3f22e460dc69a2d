package dev.holdup.topology.waits;

import dev.holdup.event.ThreadRef;

/** A thread that held a lock, and the id of its stack then, or "". */
record Holder(ThreadRef thread, String stack) {
  static final Holder UNKNOWN = new Holder(ThreadRef.NONE, "");
}
