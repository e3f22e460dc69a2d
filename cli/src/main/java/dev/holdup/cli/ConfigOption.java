package dev.holdup.cli;

import dev.holdup.cli.config.Config;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --config}, which every command takes. */
final class ConfigOption {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      order = 90,
      description = "YAML with rules, receivers and connection settings.")
  @Nullable Path file;

  private @Nullable Config loaded;

  Config config() {
    if (loaded == null) {
      loaded = Config.load(file, System.getenv(), Console::problem);
    }
    return loaded;
  }
}
