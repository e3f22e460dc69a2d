package dev.holdup.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdup.wire.MalformedRecordException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Speaks the REST API of Confluent's Schema Registry. */
public final class RegistryClient implements SchemaRegistry {
  /** Short, because the job asks from within a transaction. */
  private static final int TIMEOUT_MILLIS = 3000;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final URI url;
  private final Map<String, String> headers;

  /** {@code headers} go with every request, as {@code Authorization} must. */
  public RegistryClient(URI url, Map<String, String> headers) {
    this.url = url;
    this.headers = Map.copyOf(headers);
  }

  @Override
  public int register(String subject, Schema schema) {
    String path = "/subjects/" + URLEncoder.encode(subject, UTF_8) + "/versions";
    return request(path, Map.of("schema", portable(schema)), "id")
        .orElseThrow(() -> unavailable("answered 404 to " + path, null))
        .asInt();
  }

  @Override
  public Optional<Schema> byId(int id) {
    return request("/schemas/ids/" + id, null, "schema").map(RegistryClient::schemaOf);
  }

  @Override
  public Optional<Schema> byGuid(UUID guid) {
    return request("/schemas/guids/" + guid, null, "schema").map(RegistryClient::schemaOf);
  }

  /**
   * The schema without Java's string hints, so that writers in other languages find the same entry.
   */
  public static String portable(Schema schema) {
    return schema
        .toString()
        .replace("{\"type\":\"string\",\"avro.java.string\":\"String\"}", "\"string\"")
        .replace(",\"avro.java.string\":\"String\"", "");
  }

  private static Schema schemaOf(JsonNode text) {
    try {
      return new Schema.Parser().parse(text.asText());
    } catch (RuntimeException e) {
      throw new MalformedRecordException(
          "its schema is not self-contained Avro: " + e.getMessage(), e);
    }
  }

  /** One field of the answer; empty if the registry says that there is no such thing. */
  private Optional<JsonNode> request(String path, @Nullable Object body, String field) {
    try {
      HttpURLConnection http =
          (HttpURLConnection)
              URI.create(url.toString().replaceAll("/+$", "") + path).toURL().openConnection();
      http.setConnectTimeout(TIMEOUT_MILLIS);
      http.setReadTimeout(TIMEOUT_MILLIS);
      http.setInstanceFollowRedirects(false);
      http.setRequestProperty("Accept", "application/json");
      headers.forEach(http::setRequestProperty);
      if (body != null) {
        http.setRequestProperty("Content-Type", "application/vnd.schemaregistry.v1+json");
        http.setDoOutput(true);
        JSON.writeValue(http.getOutputStream(), body);
      }
      int status = http.getResponseCode();
      if (status == HttpURLConnection.HTTP_OK) {
        JsonNode value = JSON.readTree(http.getInputStream()).get(field);
        if (value == null) {
          throw unavailable("answered " + path + " without \"" + field + "\"", null);
        }
        return Optional.of(value);
      }
      InputStream error = http.getErrorStream();
      JsonNode reply =
          error == null || !String.valueOf(http.getContentType()).contains("json")
              ? JSON.missingNode()
              : JSON.readTree(error);
      // A 404 without the registry's own error code comes from a proxy in front of a registry that
      // is down.
      if (status == HttpURLConnection.HTTP_NOT_FOUND && reply.has("error_code")) {
        return Optional.empty();
      }
      throw unavailable(
          ("answered " + status + " to " + path + " " + reply.path("message").asText()).strip(),
          null);
    } catch (IOException e) {
      throw unavailable("cannot be reached: " + e.getMessage(), e);
    }
  }

  private UnavailableException unavailable(String what, @Nullable Throwable cause) {
    return new UnavailableException(
        "the schema registry at "
            + url.getHost()
            + (url.getPort() < 0 ? "" : ":" + url.getPort())
            + " "
            + what,
        cause);
  }
}
