package dev.holdup.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The HTTP API of one instance. */
public record Api(URI url) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public static Api onPort(int port) {
    return new Api(URI.create("http://127.0.0.1:" + port));
  }

  public static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new AssertionError("not JSON: " + json, e);
    }
  }

  /** One request, whatever its status. {@code headers} are names and values in turn. */
  public HttpResponse<String> get(String path, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.resolve(path)).timeout(Program.PATIENCE);
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  /** Asks again while the instance is down or answers 503, and then requires 200. */
  public String text(String path) {
    HttpResponse<String> response =
        await()
            .atMost(Program.PATIENCE)
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(50))
            .ignoreExceptionsInstanceOf(IOException.class)
            .until(() -> get(path), answer -> answer.statusCode() != 503);
    assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
    return response.body();
  }

  public JsonNode json(String path) {
    return parse(text(path));
  }

  public Api awaitReady() {
    text("/ready");
    return this;
  }

  /** One source's part of the report. */
  public JsonNode report(String sourceId) {
    return json("/api/v1/report?source=" + java.net.URLEncoder.encode(sourceId, UTF_8))
        .path("sources")
        .path(0);
  }
}
