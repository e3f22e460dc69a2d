package dev.holdup.sinks.alerts;

import dev.holdup.avro.Alert;
import java.util.Collection;
import java.util.List;

/**
 * What has happened since a receiver was last asked. A cause's firing notice comes before its
 * resolved one, and no incident is resolved without having fired.
 *
 * @param records the routed records, as the topic has them
 * @param firing every routed incident that is open now, with or without news
 */
public record Round(List<Alert> records, List<Notice> notices, Collection<Alert> firing) {}
