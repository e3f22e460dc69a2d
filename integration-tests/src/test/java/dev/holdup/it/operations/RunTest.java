package dev.holdup.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.cli.local.EmbeddedRegistry;
import dev.holdup.cli.local.Ports;
import dev.holdup.cli.local.RegistryServer;
import dev.holdup.it.BrokerProcess;
import dev.holdup.it.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code holdup run} on a broker that wants TLS and a password, itself behind TLS and a token. */
class RunTest {
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"holdup\" password=\"%s\"";

  @TempDir static Path folder;

  private static BrokerProcess broker;
  private static RegistryServer registry;
  private static Path config;
  private static Map<String, String> tls;

  @BeforeAll
  static void start() throws IOException {
    String store = folder.resolve("keys.p12").toString();
    new Program(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                store,
                "-storepass",
                "changeit"))
        .succeeded();
    tls =
        Map.of(
            "ssl.keystore.location",
            store,
            "ssl.keystore.password",
            "changeit",
            "ssl.truststore.location",
            store,
            "ssl.truststore.password",
            "changeit");
    int port = Ports.free();
    String controller = "127.0.0.1:" + Ports.free();
    broker =
        new BrokerProcess(
            folder.resolve("kafka"),
            port,
            withTls(
                Map.of(
                    "listeners",
                    "CLIENTS://127.0.0.1:" + port + ",CONTROLLER://" + controller,
                    "controller.quorum.voters",
                    "1@" + controller,
                    "listener.security.protocol.map",
                    "CLIENTS:SASL_SSL,CONTROLLER:PLAINTEXT",
                    "inter.broker.listener.name",
                    "CLIENTS",
                    "sasl.enabled.mechanisms",
                    "PLAIN",
                    "sasl.mechanism.inter.broker.protocol",
                    "PLAIN",
                    "listener.name.clients.plain.sasl.jaas.config",
                    LOGIN.formatted("right") + " user_holdup=\"right\";")));
    registry = new RegistryServer(new EmbeddedRegistry(null), 0);
    config =
        Files.writeString(
            folder.resolve("holdup.yaml"),
            """
        bootstrap: %s
        registry: {url: "%s"}
        topics: {partitions: 2}
        kafka:
          security.protocol: SASL_SSL
          sasl.mechanism: PLAIN
          sasl.jaas.config: %s;
          ssl.truststore.location: &store %s
          ssl.truststore.password: changeit
        http:
          token: letmein
          tls: {keystore: *store, keystore-password: changeit, truststore: *store, truststore-password: changeit}
        """
                .formatted(
                    broker.address(), registry.url(), LOGIN.formatted("${KAFKA_PASSWORD}"), store));
    broker.awaitReady();
  }

  @AfterAll
  static void stop() {
    broker.close();
    registry.close();
  }

  @Test
  void worksWithThePasswordAndExitsWhenTheJobDies() throws Exception {
    int port = Ports.free();
    try (Program run =
        holdup("right", "run", "--port", port, "--data", folder.resolve("data"))
            .awaitOutput("ready")) {
      holdup(
              "right",
              "ingest",
              Workload.writeFile(folder.resolve("trace"), 100, 0),
              "--source",
              "mine",
              "--wait")
          .succeeded();
      assertThat(
              Workload.totalsIn(
                  holdup("right", "report", "--json", "--url", "https://127.0.0.1:" + port)
                      .succeeded()
                      .json()
                      .at("/sources/0")))
          .isEqualTo(Workload.fileTotals(100));

      try (Admin admin =
          Admin.create(
              Map.<String, Object>copyOf(
                  withTls(
                      Map.of(
                          "bootstrap.servers",
                          broker.address(),
                          "security.protocol",
                          "SASL_SSL",
                          "sasl.mechanism",
                          "PLAIN",
                          "sasl.jaas.config",
                          LOGIN.formatted("right") + ";"))))) {
        // The job cannot go on without writing its output.
        admin
            .incrementalAlterConfigs(
                Map.of(
                    new ConfigResource(ConfigResource.Type.TOPIC, "holdup.spans"),
                    List.of(
                        new AlterConfigOp(
                            new ConfigEntry("max.message.bytes", "1"), AlterConfigOp.OpType.SET))))
            .all()
            .get();
      }
      holdup("right", "ingest", Workload.writeFile(folder.resolve("trace"), 100, 1)).succeeded();

      assertThat(run.exitStatus()).isEqualTo(1);
      assertThat(run.err()).contains("the streaming job stopped").doesNotContain("\tat ");
    }
  }

  @Test
  void saysThatAPasswordIsWrongWithoutShowingIt() {
    Program run = holdup("hunter2", "run", "--port", 0, "--data", folder.resolve("other"));

    assertThat(run.exitStatus()).isEqualTo(1);
    assertThat(run.err()).contains("Authentication failed").doesNotContain("hunter2", "\tat ");
  }

  private static Map<String, String> withTls(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(tls);
    all.putAll(properties);
    return all;
  }

  private static Program holdup(String password, Object... arguments) {
    ProcessBuilder command = Program.holdup(arguments);
    command
        .environment()
        .putAll(Map.of("HOLDUP_CONFIG", config.toString(), "KAFKA_PASSWORD", password));
    return new Program(command);
  }
}
