package dev.holdup.query.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.query.fleet.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks a server as a user's program would. */
@SuppressWarnings("ArrayRecordComponent")
record Client(URI url, HttpClient http, String... headers) {
  private static final HttpClient PLAIN = HttpClient.newHttpClient();

  static Client of(QueryServer server, String... headers) {
    return new Client(server.url(), PLAIN, headers);
  }

  HttpResponse<String> get(String path) {
    return send(HttpRequest.newBuilder(url.resolve(path)));
  }

  HttpResponse<String> post(String path, String body) {
    return send(
        HttpRequest.newBuilder(url.resolve(path)).POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  /** The answer of a query that must succeed. */
  JsonNode api(String query) {
    HttpResponse<String> response = get(Endpoint.BASE + query);
    assertThat(response.statusCode()).as(query + ": " + response.body()).isEqualTo(200);
    try {
      return Json.MAPPER.readTree(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One line for each element of an array, with the values at the given JSON pointers. */
  static List<String> lines(JsonNode array, String... pointers) {
    return array
        .valueStream()
        .map(
            row ->
                Stream.of(pointers)
                    .map(pointer -> row.at(pointer).asText())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return http.send(
          (headers.length == 0 ? request : request.headers(headers)).build(),
          HttpResponse.BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
