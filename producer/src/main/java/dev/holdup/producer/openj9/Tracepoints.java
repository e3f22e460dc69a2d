package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Hashes;
import dev.holdup.producer.read.TraceException;
import java.util.HashMap;
import java.util.Map;

/** Finds a tracepoint by the bytes that name it in a trace. */
final class Tracepoints {
  static final int MAX_COMPONENT_BYTES = 64;

  /** Several times as many as a JDK has. */
  private static final int MAX_TRACEPOINTS = 1 << 16;

  private final Catalog catalog;
  private final Map<Long, Tracepoint> known = new HashMap<>();

  Tracepoints(Catalog catalog) {
    this.catalog = catalog;
  }

  /** The component is written {@code name} or {@code name(host)}. */
  Tracepoint find(byte[] bytes, int from, int to, int number) throws TraceException {
    long key = Hashes.combine(Hashes.of(bytes, from, to), number);
    Tracepoint point = known.get(key);
    if (point == null) {
      if (known.size() == MAX_TRACEPOINTS) {
        throw new TraceException("more than " + MAX_TRACEPOINTS + " different tracepoints");
      }
      String component = new String(bytes, from, to - from, UTF_8).split("\\(", 2)[0];
      point = new Tracepoint(component, number, catalog);
      known.put(key, point);
    }
    return point;
  }

  static boolean isComponentCharacter(byte c) {
    return (c >= 'a' && c <= 'z')
        || (c >= '0' && c <= '9')
        || (c >= 'A' && c <= 'Z')
        || c == '_'
        || c == '-'
        || c == '('
        || c == ')';
  }
}
