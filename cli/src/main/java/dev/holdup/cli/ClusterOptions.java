package dev.holdup.cli;

import dev.holdup.cli.config.Config;
import dev.holdup.cli.config.Connection;
import dev.holdup.kafka.Cluster;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code --bootstrap}, {@code --registry} and {@code --config}, for whatever talks to Kafka. */
final class ClusterOptions {
  @Option(
      names = "--bootstrap",
      paramLabel = "HOST:PORT",
      order = 80,
      description = "Kafka's brokers. Default: " + Connection.DEFAULT_BOOTSTRAP + ".")
  @Nullable String bootstrap;

  @Option(
      names = "--registry",
      paramLabel = "URL",
      order = 81,
      description = "The schema registry. Default: " + Connection.DEFAULT_REGISTRY + ".")
  @Nullable String registry;

  @Mixin ConfigOption configOption = new ConfigOption();

  Config config() {
    return configOption.config();
  }

  Cluster cluster() {
    return config().connection().cluster(bootstrap, registry);
  }
}
