package dev.holdup.producer.read;

import dev.holdup.event.Stack;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Values by id. Past a total size, those that were not used for the longest time are forgotten. */
public final class RecentValues<V> {
  private static final int ENTRY_OVERHEAD = 64;

  private final Map<Long, V> values = new LinkedHashMap<>(16, 0.75f, true);
  private final long maxChars;
  private final ToLongFunction<V> charsOf;
  private final Runnable onForgotten;
  private long chars;

  /** {@code charsOf} gives a value's size, to which 64 is added for its entry. */
  public RecentValues(long maxChars, ToLongFunction<V> charsOf) {
    this(maxChars, charsOf, () -> {});
  }

  public RecentValues(long maxChars, ToLongFunction<V> charsOf, Runnable onForgotten) {
    this.onForgotten = onForgotten;
    this.maxChars = maxChars;
    this.charsOf = charsOf;
  }

  public static long chars(Stack stack) {
    return stack.frames().stream().mapToLong(frame -> frame.length() + ENTRY_OVERHEAD / 2).sum();
  }

  public @Nullable V get(long id) {
    return values.get(id);
  }

  public void put(long id, V value) {
    remove(id);
    values.put(id, value);
    chars += charsOf.applyAsLong(value) + ENTRY_OVERHEAD;
    while (chars > maxChars) {
      remove(values.keySet().iterator().next());
      onForgotten.run();
    }
  }

  public void clear() {
    values.clear();
    chars = 0;
  }

  public @Nullable V remove(long id) {
    V removed = values.remove(id);
    if (removed != null) {
      chars -= charsOf.applyAsLong(removed) + ENTRY_OVERHEAD;
    }
    return removed;
  }
}
