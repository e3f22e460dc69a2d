package dev.holdup.producer.read;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Real recordings, read in place. Tests that need them skip where the folder is absent. */
public final class SharedTraces {
  private SharedTraces() {}

  public static Path path(String name) {
    Path folder = Path.of(System.getProperty("holdup.traces", "../../shared/traces"));
    assumeTrue(
        Files.isDirectory(folder), "no real recordings at " + folder + "; set -Dholdup.traces");
    return folder.resolve(name);
  }
}
