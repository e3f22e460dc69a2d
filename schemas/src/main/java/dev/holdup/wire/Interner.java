package dev.holdup.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import org.jspecify.annotations.Nullable;

/**
 * Gives the same String, Stack and ThreadRef objects for the same bytes, batch after batch, so that
 * decoding allocates little and map look-ups compare by identity. A fixed number of slots; a
 * collision evicts. Not thread-safe.
 */
public final class Interner {
  private static final int MAX_CACHED_BYTES = 256;

  private final long[] stringHashes;
  private final @Nullable String[] strings;
  private final @Nullable Stack[] stacks;
  private final @Nullable ThreadRef[] threads;

  /** {@code slots} must be a power of two. */
  public Interner(int slots) {
    stringHashes = new long[slots];
    strings = new String[slots];
    stacks = new Stack[Math.max(1, slots / 8)];
    threads = new ThreadRef[Math.max(1, slots / 4)];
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

  ThreadRef thread(long processId, long threadId, String name) {
    int slot = (int) Hashes.combine(processId + name.hashCode(), threadId) & (threads.length - 1);
    ThreadRef known = threads[slot];
    if (known == null
        || known.threadId() != threadId
        || known.processId() != processId
        || !known.name().equals(name)) {
      known = new ThreadRef(processId, threadId, name);
      threads[slot] = known;
    }
    return known;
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
