package dev.holdup.producer.ingest;

import dev.holdup.producer.read.ReadOptions;
import java.util.Map;

/**
 * What the user asked of one ingest.
 *
 * @param sourceId the id for the one trace in the input, or "" to derive ids from the content
 * @param replace whether to drop what the pipeline already has of each source
 */
public record IngestOptions(
    ReadOptions read, String sourceId, Map<String, String> labels, boolean replace) {
  public static final IngestOptions DEFAULTS =
      new IngestOptions(ReadOptions.NONE, "", Map.of(), false);

  IngestOptions withSourceId(String id) {
    return new IngestOptions(read, id, labels, replace);
  }
}
