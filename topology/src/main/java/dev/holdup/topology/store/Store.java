package dev.holdup.topology.store;

import org.jspecify.annotations.Nullable;

/** Reads and writes the bytes of one partition's store. */
public interface Store extends StoreView {
  /** A null value deletes the key. */
  void put(byte[] key, byte @Nullable [] value);
}
