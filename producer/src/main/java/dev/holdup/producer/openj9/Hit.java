package dev.holdup.producer.openj9;

/** One occurrence of a tracepoint, in whichever form. It is valid until the reader moves on. */
interface Hit {
  /** The id of the buffer in which the VM keeps a second copy of the collector's events. */
  long SHARED_BUFFER = 0;

  long threadId();

  Tracepoint tracepoint();

  PointType type();

  /** The formatted message. It is made on demand, since most pairs do without it. */
  String text();
}
