package dev.holdup.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import org.jspecify.annotations.Nullable;

/**
 * Gives the same String and Stack objects for the same bytes, batch after batch, so that decoding
 * allocates little and map look-ups compare by identity. A fixed number of slots; a collision
 * evicts. Not thread-safe.
 */
public final class Interner {
  private static final int MAX_CACHED_BYTES = 256;

  private final long[] stringHashes;
  private final @Nullable String[] strings;
  private final @Nullable Stack[] stacks;

  /** {@code slots} must be a power of two. */
  public Interner(int slots) {
    stringHashes = new long[slots];
    strings = new String[slots];
    stacks = new Stack[Math.max(1, slots / 8)];
  }

  /** Reads a string from Avro binary. */
  public String read(AvroInput in) {
    int from = in.skipBytes();
    return string(in.bytes, from, in.position);
  }

  /** Decodes a range of UTF-8. */
  public String string(byte[] bytes, int from, int to) {
    return string(bytes, from, to, Hashes.of(bytes, from, to));
  }

  String string(byte[] bytes, int from, int to, long hash) {
    int slot = (int) hash & (strings.length - 1);
    String known = strings[slot];
    if (known != null && stringHashes[slot] == hash) {
      return known;
    }
    String text = new String(bytes, from, to - from, UTF_8);
    if (to - from <= MAX_CACHED_BYTES) {
      strings[slot] = text;
      stringHashes[slot] = hash;
    }
    return text;
  }

  @Nullable Stack stack(long id) {
    Stack known = stacks[(int) id & (stacks.length - 1)];
    return known != null && known.id() == id ? known : null;
  }

  Stack remember(Stack stack) {
    stacks[(int) stack.id() & (stacks.length - 1)] = stack;
    return stack;
  }
}
