package dev.holdup.it.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.cli.local.Ports;
import dev.holdup.it.Api;
import dev.holdup.it.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** One {@code holdup up}, and the commands that talk to it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UpTest {
  private static final int CALLS = 5000;

  @TempDir static Path folder;

  private final int port = Ports.free();
  private final int kafkaPort = Ports.free();
  private final int registryPort = Ports.free();
  private final Api api = Api.onPort(port);
  private Program up;

  @BeforeAll
  void start() {
    up =
        Program.start(
                "up",
                "--data",
                folder.resolve("data"),
                "--port",
                port,
                "--kafka-port",
                kafkaPort,
                "--registry-port",
                registryPort)
            .awaitOutput("ready");
  }

  @AfterAll
  void stop() {
    up.close();
  }

  @Test
  void keepsEverythingThroughAKillAndACleanRestart() throws Exception {
    Path file = Workload.writeFile(folder.resolve("kept.jsonl"), CALLS, 1);
    String id = idIn(run("ingest", file, "--wait"));
    JsonNode before = api.report(id);
    assertThat(Workload.totalsIn(before)).isEqualTo(Workload.fileTotals(CALLS));

    up.kill();
    start();
    assertThat(api.report(id)).isEqualTo(before);

    up.terminate();
    assertThat(up.err()).doesNotContain("Exception", "WARN", "ERROR");
    start();
    assertThat(api.report(id)).isEqualTo(before);
  }

  @Test
  void countsAFileOnceWhateverItsNameUntilItIsForgotten() throws Exception {
    Path file = Workload.writeFile(folder.resolve("first.jsonl"), CALLS, 2);
    Program first = run("ingest", file, "--wait");
    String id = idIn(first);
    assertThat(first.out()).doesNotContain("already");

    Program again =
        new Program(command("ingest", "-", "--wait").redirectInput(file.toFile())).succeeded();
    assertThat(again.out()).startsWith(id).contains("already there");
    assertThat(Workload.totalsIn(api.report(id))).isEqualTo(Workload.fileTotals(CALLS));

    run("forget", id).succeeded();
    assertThat(api.json("/api/v1/report").path("sources").findValuesAsText("id"))
        .doesNotContain(id);
    Program unknown = run("forget", id);
    assertThat(unknown.exitStatus()).isEqualTo(1);
    assertThat(unknown.err()).contains("there is no source '" + id + "'");
  }

  @Test
  void replaceRedoesASource() throws Exception {
    Path file = folder.resolve("redone.jsonl");
    run("ingest", Workload.writeFile(file, CALLS, 3), "--source", "redone", "--wait").succeeded();

    Program redo =
        run(
                "ingest",
                Workload.writeFile(file, 7, 3),
                "--source",
                "redone",
                "--replace",
                "--wait",
                "--label",
                "run=2")
            .succeeded();

    assertThat(redo.out()).contains("replaced");
    assertThat(Workload.totalsIn(api.report("redone"))).isEqualTo(Workload.fileTotals(7));
    assertThat(api.report("redone").at("/labels/run").asText()).isEqualTo("2");
  }

  @Test
  void followsAGrowingFile() throws Exception {
    String call =
        "{\"event\":\"begin\",\"timestamp\":%d,\"thread_id\":1,\"name\":\"a\"}\n{\"event\":\"end\",\"timestamp\":%d,\"thread_id\":1,\"name\":\"a\"}\n";
    Path file = Files.writeString(folder.resolve("growing.jsonl"), call.formatted(1, 2));
    try (Program follower =
        new Program(command("ingest", file, "--follow", "--source", "growing"))
            .awaitOutput("growing")) {
      Files.writeString(file, call.formatted(3, 4), StandardOpenOption.APPEND);

      await()
          .atMost(Program.PATIENCE)
          .untilAsserted(
              () -> assertThat(api.report("growing").at("/kinds/CALL/count").asInt()).isEqualTo(2));
      assertThat(follower.terminate().out()).contains("4 events");
    }
  }

  @Test
  void aSecondUpOnTheSameFolderOrPortSaysSo() {
    Program sameFolder =
        Program.run(
            "up",
            "--data",
            folder.resolve("data"),
            "--port",
            0,
            "--kafka-port",
            0,
            "--registry-port",
            0);
    Program samePort =
        Program.run(
            "up",
            "--data",
            folder.resolve("other"),
            "--port",
            0,
            "--kafka-port",
            kafkaPort,
            "--registry-port",
            0);

    assertThat(sameFolder.exitStatus()).isEqualTo(1);
    assertThat(sameFolder.err())
        .contains(folder.resolve("data") + " is in use")
        .doesNotContain("\tat ");
    assertThat(samePort.exitStatus()).isEqualTo(1);
    assertThat(samePort.err())
        .contains("port " + kafkaPort, "--kafka-port")
        .doesNotContain("\tat ");
  }

  private static String idIn(Program ingest) {
    return ingest.succeeded().out().split(" ")[0];
  }

  private Program run(Object... arguments) {
    return new Program(command(arguments)).finished();
  }

  private ProcessBuilder command(Object... arguments) {
    ProcessBuilder command = Program.holdup(arguments);
    command
        .environment()
        .putAll(
            Map.of(
                "HOLDUP_BOOTSTRAP",
                "127.0.0.1:" + kafkaPort,
                "HOLDUP_REGISTRY",
                "http://127.0.0.1:" + registryPort));
    return command;
  }
}
