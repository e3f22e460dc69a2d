package dev.holdup.producer.chrome;

/** The first four are halves of pairs, which {@link Timeline} turns into the next three. */
enum ItemType {
  BEGIN,
  END,
  ASYNC_BEGIN,
  ASYNC_END,
  SPAN,
  ASYNC_SPAN,
  STRAY_END,
  INSTANT,
  COUNTER,
  HEAP_SIZE
}
