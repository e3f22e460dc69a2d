package dev.holdup.it.sinks;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdup.cli.local.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** The real Alertmanager, on loopback and with no cluster, notifying one webhook. */
final class Alertmanager implements AutoCloseable {
  static final Duration GROUP_WAIT = Duration.ofSeconds(1);

  private final int port = Ports.free();
  private final Process process;

  /** Skips the test if it is not installed. It takes a moment to listen. */
  Alertmanager(Path folder, Inbox notified) throws IOException {
    Optional<Path> program =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .flatMap(
                entry ->
                    Stream.of(
                        Path.of(entry, "prometheus-alertmanager"), Path.of(entry, "alertmanager")))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(
        program.isPresent(), "needs Alertmanager on the PATH (Debian: prometheus-alertmanager)");
    Path config =
        Files.writeString(
            folder.resolve("alertmanager.yml"),
            """
        route: {receiver: test, group_by: [alertname, group_key], group_wait: %ds, group_interval: 1s}
        receivers:
          - name: test
            webhook_configs: [{url: '%s', send_resolved: true}]
        """
                .formatted(GROUP_WAIT.toSeconds(), notified.url()));
    process =
        new ProcessBuilder(
                program.get().toString(),
                "--config.file=" + config,
                "--storage.path=" + folder,
                "--web.listen-address=127.0.0.1:" + port,
                "--cluster.listen-address=")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("alertmanager.log").toFile())
            .start();
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
