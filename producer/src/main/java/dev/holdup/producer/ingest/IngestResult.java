package dev.holdup.producer.ingest;

import java.util.List;

/**
 * What became of one input.
 *
 * @param notices what was left out on purpose, such as the other files in an archive
 * @param problems what could not be read, each with the file's name and the cause
 */
public record IngestResult(List<Source> sources, List<String> notices, List<String> problems) {
  /** A source that was published, in whole or in part. */
  public record Source(String id, String name, String format, long events) {}
}
