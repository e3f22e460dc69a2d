package dev.holdup.cli.demo;

import java.util.concurrent.TimeUnit;

/** GC pressure: millions of small live objects, linked in an order that is slow to trace. */
final class Catalogue {
  private static final int ENTRIES = 5_000_000;
  private static final int STRIDE = 1_299_709;
  private static final long SCENE_NANOS = TimeUnit.SECONDS.toNanos(4);

  private Object[][] cache = {};

  void gcPressure() {
    cache = new Object[ENTRIES][1];
    for (int i = 0; i < ENTRIES; i++) {
      cache[i][0] = cache[(i + STRIDE) % ENTRIES];
    }
    for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < SCENE_NANOS; ) {
      System.gc();
    }
    cache = new Object[0][];
  }
}
