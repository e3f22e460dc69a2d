package dev.holdup.producer.etw;

/** One kind of event as the trace holds it, before any manifest is consulted. */
record RecordedType(ProviderId provider, EventType event, Form form) {
  /** How the payload is stored. One log mixes events of 32-bit and 64-bit processes. */
  enum Form {
    BINARY_32,
    BINARY_64,
    /** The values that an export printed, each as UTF-8 that ends with a zero byte. */
    TEXT
  }
}
