package dev.holdup.producer.etw;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reuses objects by a 64-bit hash of their content. A new one evicts the one in its slot. */
final class SlotCache<V> {
  private static final int SLOTS = 1 << 13;

  private final long[] hashes = new long[SLOTS];
  private final List<@Nullable V> values = new ArrayList<>(Collections.nCopies(SLOTS, null));

  V get(long hash, Supplier<V> create) {
    int slot = (int) hash & (SLOTS - 1);
    V value = values.get(slot);
    if (value == null || hashes[slot] != hash) {
      value = create.get();
      values.set(slot, value);
      hashes[slot] = hash;
    }
    return value;
  }
}
