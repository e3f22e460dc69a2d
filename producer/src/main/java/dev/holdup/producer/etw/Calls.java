package dev.holdup.producer.etw;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.producer.etw.PairRules.Half;
import dev.holdup.producer.read.TraceSink;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives the two halves of a call one key. The <em>scope</em> of a half is its activity id, or its
 * thread if it has none. An end belongs to the latest open begin of its pair in its scope.
 *
 * <p>Nesting by thread would not do, since calls of different pairs overlap on one thread; nor
 * would the activity id as the key, since all work done for one request inherits it.
 */
final class Calls {
  /** Past this many open calls in one scope, the outermost is forgotten. */
  private static final int MAX_DEPTH = 1024;

  private static final int MAX_OPEN = 200_000;

  private record Open(long threadKey, long key) {}

  private final TraceSink sink;
  private final Problems problems;
  private final Map<Long, List<Open>> scopes = new LinkedHashMap<>();
  private int openCount;
  private long lastKey;

  Calls(TraceSink sink, Problems problems) {
    this.sink = sink;
    this.problems = problems;
  }

  void accept(EtwEvent event, Half half) {
    long threadKey = event.thread.key();
    long scope = Hashes.combine(half.pair(), event.activity == 0 ? threadKey : event.activity);
    if (half.begins()) {
      open(scope, new Open(threadKey, ++lastKey));
      sink.event(
          new Begin(
              event.timeNanos, event.thread, SpanKind.CALL, half.name(), lastKey, Stack.EMPTY));
      return;
    }
    Open begin = close(scope, threadKey);
    if (begin == null) {
      // The thread may have taken on an activity id during the call.
      begin = close(Hashes.combine(half.pair(), threadKey), threadKey);
    }
    sink.event(event.end(SpanKind.CALL, "", begin == null ? ++lastKey : begin.key));
  }

  void forget() {
    scopes.clear();
    openCount = 0;
  }

  private void open(long scope, Open begin) {
    List<Open> open = scopes.computeIfAbsent(scope, unused -> new ArrayList<>(1));
    open.add(begin);
    if (++openCount > MAX_OPEN || open.size() > MAX_DEPTH) {
      remove(open.size() > MAX_DEPTH ? scope : scopes.keySet().iterator().next(), 0);
      problems.count("forgottenState", 1);
    }
  }

  /** Threads that share an activity each close their own call first. */
  private @Nullable Open close(long scope, long threadKey) {
    List<Open> open = scopes.get(scope);
    if (open == null) {
      return null;
    }
    int own = open.size() - 1;
    while (own >= 0 && open.get(own).threadKey != threadKey) {
      own--;
    }
    return remove(scope, own < 0 ? open.size() - 1 : own);
  }

  private Open remove(long scope, int index) {
    List<Open> open = requireNonNull(scopes.get(scope));
    if (open.size() == 1) {
      scopes.remove(scope);
    }
    openCount--;
    return open.remove(index);
  }
}
