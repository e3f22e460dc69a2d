package dev.holdup.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdup.avro.Alert;
import dev.holdup.kafka.RegistryClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryServerTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Schema STRING = Schema.create(Schema.Type.STRING);

  @TempDir Path folder;

  private RegistryServer server;
  private RegistryClient client;

  @BeforeEach
  void start() throws IOException {
    server = new RegistryServer(new EmbeddedRegistry(folder.resolve("schemas.json")), 0);
    client = new RegistryClient(server.url(), Map.of());
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void keepsIdsAndGuidsAcrossARestart() throws Exception {
    int first = client.register("a-value", Alert.getClassSchema());
    int second = client.register("b-value", STRING);
    UUID guid =
        UUID.fromString(call("/subjects/b-value/versions/latest", null).path("guid").asText());
    stop();
    start();

    assertThat(client.register("c-value", STRING)).isEqualTo(second).isNotEqualTo(first);
    assertThat(client.byId(first).orElseThrow().getFullName()).isEqualTo("dev.holdup.avro.Alert");
    assertThat(client.byGuid(guid)).contains(STRING);
    assertThat(client.byId(99)).isEmpty();
  }

  @Test
  void findsASchemaHoweverItIsLaidOut() throws Exception {
    client.register("a-value", STRING);
    int id = client.register("a-value", Alert.getClassSchema());

    JsonNode found =
        call(
            "/subjects/a-value?normalize=false&deleted=true",
            Alert.getClassSchema().toString(true));

    assertThat(found.path("id").asInt()).isEqualTo(id);
    assertThat(found.path("version").asInt()).isEqualTo(2);
    assertThat(call("/subjects/a-value/versions", null)).hasToString("[1,2]");
    assertThat(
            call("/compatibility/subjects/a-value/versions/1", "\"int\"")
                .path("is_compatible")
                .asBoolean(true))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "/associations/resources/-/a?resourceType=topic,, 404",
    "/subjects/other/versions/1,, 40401",
    "/subjects/a-value/versions/2,, 40402",
    "/subjects/a-value/versions/zero,, 42202",
    "/subjects/a-value, \"int\", 40403",
    "/subjects/a-value/versions, {, 42201"
  })
  void answersWithConfluentsErrorCodes(String path, String schema, int code) throws Exception {
    client.register("a-value", STRING);

    assertThat(call(path, schema).path("error_code").asInt()).isEqualTo(code);
  }

  @ParameterizedTest
  @CsvSource({"pages.example, application/json, 403", "localhost, text/plain, 415"})
  void refusesWhatAWebPageCouldSend(String host, String type, String status) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.url().getPort())) {
      socket
          .getOutputStream()
          .write(
              "POST /subjects/a/versions HTTP/1.1\r\nHost: %s\r\nContent-Type: %s\r\nContent-Length: 2\r\n\r\n{}"
                  .formatted(host, type)
                  .getBytes(UTF_8));

      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 " + status);
    }
  }

  private JsonNode call(String path, String schemaToPost) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(server.url().resolve(path));
    if (schemaToPost != null) {
      request
          .header("Content-Type", "application/json")
          .POST(
              HttpRequest.BodyPublishers.ofString(
                  JSON.writeValueAsString(Map.of("schema", schemaToPost))));
    }
    return JSON.readTree(
        HttpClient.newHttpClient()
            .send(request.build(), HttpResponse.BodyHandlers.ofString())
            .body());
  }
}
