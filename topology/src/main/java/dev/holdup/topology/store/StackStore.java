package dev.holdup.topology.store;

import com.carrotsearch.hppc.LongHashSet;
import dev.holdup.avro.store.StoredStack;
import dev.holdup.event.Stack;
import dev.holdup.topology.aggregate.SeriesKey;
import java.util.HexFormat;
import java.util.List;

/** Keeps each of a lane's stacks once, so that aggregates can name it by its id. */
public final class StackStore {
  private static final int MAX_STACKS = 50_000;
  private static final int MAX_REMEMBERED = 4096;
  private static final int ID_DIGITS = 16;

  private final Values values;
  private final Keys keys;
  private final Runnable onDropped;
  private final LongHashSet known = new LongHashSet();
  private int count;

  public StackStore(Values values, Keys keys, int count, Runnable onDropped) {
    this.values = values;
    this.keys = keys;
    this.count = count;
    this.onDropped = onDropped;
  }

  /** Returns the stack's id, or "(other)" if there is no room for it. */
  public String keep(Stack stack) {
    if (stack.isEmpty() || known.contains(stack.id())) {
      return stack.idText();
    }
    byte[] key = keys.of(Keys.Kind.STACK, stack.id());
    if (values.get(key) == null) {
      if (count == MAX_STACKS) {
        onDropped.run();
        return SeriesKey.OTHER;
      }
      values.put(key, new StoredStack(stack.frames()));
      count++;
    }
    if (known.size() == MAX_REMEMBERED) {
      known.clear();
    }
    known.add(stack.id());
    return stack.idText();
  }

  public List<String> frames(String id) {
    return frames(values, keys, id);
  }

  static List<String> frames(ValueReader values, Keys keys, String id) {
    if (id.length() != ID_DIGITS || !id.chars().allMatch(HexFormat::isHexDigit)) {
      return List.of();
    }
    StoredStack stored =
        values.get(keys.of(Keys.Kind.STACK, HexFormat.fromHexDigitsToLong(id)), StoredStack.class);
    return stored == null ? List.of() : stored.getFrames();
  }

  public int count() {
    return count;
  }
}
