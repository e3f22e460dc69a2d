package dev.holdup.cli;

import dev.holdup.cli.config.ConfigException;
import dev.holdup.wire.Limits;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** {@code --label}, for whatever publishes a source. */
final class LabelOption {
  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      order = 40,
      description = "A label for each source, such as service=orders. Can repeat.")
  Map<String, String> labels = new LinkedHashMap<>();

  Map<String, String> labels() {
    if (labels.size() > Limits.MAX_LABELS || labels.containsKey("")) {
      throw new ConfigException(
          "--label: a source has at most " + Limits.MAX_LABELS + " labels, each with a key");
    }
    return labels;
  }
}
