package dev.holdup.producer.publish;

import java.util.List;

/** What was sent for one source, and the reader's statements of what it could not read. */
public record PublishedSource(String id, long events, List<String> damage) {}
