package dev.holdup.sinks.alerts;

import java.time.Duration;

/**
 * A receiver, and what it is to hear.
 *
 * @param name names its consumer group, its counters and its lines in the log
 * @param groupWait how long news waits for more, so that one cause is one message
 */
public record Subscription(String name, Route route, Duration groupWait, Receiver receiver) {}
