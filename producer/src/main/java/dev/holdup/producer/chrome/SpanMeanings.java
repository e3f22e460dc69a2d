package dev.holdup.producer.chrome;

import dev.holdup.producer.read.OpenSlice;

/** Decides what a span of the file stands for. */
interface SpanMeanings {
  void open(OpenSlice slice, Item span);
}
