package dev.holdup.producer.etw;

import dev.holdup.avro.MarkerType;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.Marker;

/** The event being translated. One instance is reused for all. */
final class EtwEvent {
  final Payload payload;
  long timeNanos;
  ThreadRef thread = ThreadRef.NONE;

  /** A hash of the activity id; 0 if there is none. */
  long activity;

  EtwEvent(Payload payload) {
    this.payload = payload;
  }

  /** A pair's key from a hash. It is never 0, which would mean nesting on the thread. */
  static long key(long hash) {
    return hash | 1;
  }

  End end(SpanKind kind, String name, long key) {
    return new End(timeNanos, thread, kind, name, key, Outcome.UNKNOWN);
  }

  Marker marker(String name, String text) {
    return new Marker(timeNanos, thread, MarkerType.INSTANT, name, text, 0);
  }
}
