package dev.holdup.query.http;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.QueryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Asks an instance, for the command line or for another instance. It follows no redirect, so the
 * token goes nowhere else.
 */
public final class ApiClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
  private static final int OK = 200;

  private final String token;
  private final HttpClient http;

  /**
   * @param token "" for none
   * @param tls null to trust what the JVM trusts
   */
  public ApiClient(String token, @Nullable SSLContext tls) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT);
    this.token = token;
    this.http = (tls == null ? builder : builder.sslContext(tls)).build();
  }

  /**
   * Fails with a {@link QueryException} if the server refuses, and with an {@link IOException} if
   * it does not answer as Holdup would.
   */
  public <T> CompletableFuture<T> get(URI url, Class<T> type, Duration timeout) {
    return send(HttpRequest.newBuilder(url), Json.MAPPER.constructType(type), timeout);
  }

  <T> CompletableFuture<T> post(URI url, JsonNode body, JavaType type, Duration timeout) {
    return send(
        HttpRequest.newBuilder(url)
            .header(Guard.OWN_HEADER, "1")
            .POST(HttpRequest.BodyPublishers.ofString(body.toString())),
        type,
        timeout);
  }

  private <T> CompletableFuture<T> send(
      HttpRequest.Builder request, JavaType type, Duration timeout) {
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    // The request's own timeout ends with the headers; the second one covers the body.
    return http.sendAsync(request.timeout(timeout).build(), HttpResponse.BodyHandlers.ofByteArray())
        .orTimeout(2 * timeout.toMillis(), TimeUnit.MILLISECONDS)
        .thenApply(
            response -> {
              try {
                if (response.statusCode() != OK) {
                  throw new QueryException(
                      response.statusCode(),
                      Objects.requireNonNullElse(
                          Json.MAPPER.readValue(response.body(), Failure.class).error(),
                          "HTTP " + response.statusCode()));
                }
                return Json.MAPPER.<T>readValue(response.body(), type);
              } catch (IOException e) {
                throw new UncheckedIOException(
                    new IOException(
                        "the answer (HTTP " + response.statusCode() + ") is not one of Holdup's",
                        e));
              }
            });
  }
}
