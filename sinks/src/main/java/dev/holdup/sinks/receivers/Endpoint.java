package dev.holdup.sinks.receivers;

import dev.holdup.sinks.alerts.DeliveryException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A URL that takes JSON. The URL and the headers are secrets: no message or exception has them. */
public final class Endpoint {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final long MAX_RETRY_AFTER_SECONDS = 600;
  private static final int REQUEST_TIMEOUT = 408;
  private static final int TOO_MANY_REQUESTS = 429;

  private final HttpRequest.Builder template;
  private final URI url;

  /** Created at the first post, because loading the trust store takes a while. */
  private static final class Shared {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
  }

  private Endpoint(URI url, HttpRequest.Builder template) {
    this.url = url;
    this.template = template;
  }

  /**
   * @throws IllegalArgumentException if it is no HTTP URL
   */
  public static Endpoint at(String url) {
    URI uri;
    HttpRequest.Builder template;
    try {
      uri = new URI(url.strip());
      template = HttpRequest.newBuilder(uri);
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw new IllegalArgumentException("is not an http:// or https:// URL");
    }
    if (uri.getRawUserInfo() != null) {
      throw new IllegalArgumentException(
          "has a user name in it; give an Authorization header instead");
    }
    return new Endpoint(
        uri,
        template
            .timeout(TIMEOUT)
            .header("Content-Type", "application/json")
            .header("User-Agent", "Holdup"));
  }

  /**
   * @throws IllegalArgumentException if HTTP does not allow the header
   */
  public Endpoint withHeader(String name, String value) {
    try {
      return new Endpoint(url, template.copy().setHeader(name, value.strip()));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("is not a header that can be sent");
    }
  }

  /** The same server, with {@code suffix} at the end of the path unless it is there already. */
  Endpoint endingIn(String suffix) {
    String path = url.getRawPath().replaceAll("/+$", "");
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    URI full =
        URI.create(
            url.getScheme()
                + "://"
                + url.getRawAuthority()
                + path
                + (path.endsWith(suffix) ? "" : suffix)
                + query);
    return new Endpoint(full, template.copy().uri(full));
  }

  /**
   * @throws DeliveryException unless the answer is a success
   */
  void post(Object json) {
    HttpRequest request =
        template.copy().POST(HttpRequest.BodyPublishers.ofString(Json.text(json))).build();
    HttpResponse<InputStream> response;
    try {
      response = Shared.CLIENT.send(request, HttpResponse.BodyHandlers.ofInputStream());
      // Left unread: a body can be endless, and error pages quote the URL.
      response.body().close();
    } catch (IOException e) {
      throw DeliveryException.temporary("no answer (" + e.getClass().getSimpleName() + ")", null);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw DeliveryException.temporary("interrupted", null);
    }
    int status = response.statusCode();
    if (status >= 500 || status == REQUEST_TIMEOUT || status == TOO_MANY_REQUESTS) {
      throw DeliveryException.temporary("HTTP " + status, retryAfter(response));
    }
    if (status >= 300) {
      throw DeliveryException.refused("HTTP " + status);
    }
  }

  private static @Nullable Duration retryAfter(HttpResponse<?> response) {
    return response
        .headers()
        .firstValue("Retry-After")
        .filter(value -> value.matches("[1-9]\\d{0,8}"))
        .map(
            seconds ->
                Duration.ofSeconds(Math.min(Long.parseLong(seconds), MAX_RETRY_AFTER_SECONDS)))
        .orElse(null);
  }
}
