package dev.holdup.wire;

import dev.holdup.event.TraceEvent;
import java.util.List;

/**
 * Decoded events.
 *
 * @param lastNanos the time of the latest event, or the base time if there is none
 * @param shortenedValues strings and stacks that were over their limit
 */
public record EventBatch(List<TraceEvent> events, long lastNanos, int shortenedValues) {}
