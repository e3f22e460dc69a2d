package dev.holdup.topology.aggregate;

import dev.holdup.event.ThreadRef;

/** One value of a series, with when and where it arose. The time of a span is its end. */
public record Example(long timeNanos, long value, ThreadRef thread, String detail) {}
