package dev.holdup.topology.job;

import dev.holdup.topology.rules.RuleSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/**
 * How one instance of the job runs.
 *
 * @param partitions of topics that have to be created
 * @param replicationFactor of topics that have to be created; -1 takes the broker's default
 * @param inMemory keeps the store on the heap, which starts sooner and suits a small one-shot run
 * @param streamsProperties override the job's own Kafka Streams settings
 */
public record JobSettings(
    Path stateDirectory,
    int partitions,
    short replicationFactor,
    Duration retention,
    RuleSettings rules,
    boolean inMemory,
    Map<String, String> streamsProperties) {
  public static final Duration DEFAULT_RETENTION = Duration.ofDays(7);

  /** For the embedded broker: two partitions, one replica, default rules. */
  public static JobSettings local(Path stateDirectory) {
    return new JobSettings(
        stateDirectory, 2, (short) 1, DEFAULT_RETENTION, RuleSettings.DEFAULTS, false, Map.of());
  }
}
