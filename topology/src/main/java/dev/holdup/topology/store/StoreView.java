package dev.holdup.topology.store;

import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the bytes of one partition's store. */
public interface StoreView {
  byte @Nullable [] get(byte[] key);

  /**
   * Visits the keys from {@code from} up to and including {@code to}, in order, while the visitor
   * returns true.
   */
  void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);
}
