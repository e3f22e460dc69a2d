package dev.holdup.sinks.receivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on loopback that keeps what it accepts, and fails when told to. */
final class FakeService implements AutoCloseable {
  static final String SECRET = "s3cr3t-t0ken";
  static final Dashboard DASHBOARD = new Dashboard(URI.create("http://127.0.0.1:1/holdup/"));

  /** In place of a status: the connection is closed without an answer. */
  static final int HANG_UP = -1;

  final List<JsonNode> accepted = new CopyOnWriteArrayList<>();
  final Deque<Integer> nextStatuses = new ConcurrentLinkedDeque<>();
  volatile String lastPath;
  volatile String lastAuthorization;
  private final HttpServer server;

  FakeService() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            JsonNode body = Json.MAPPER.readTree(exchange.getRequestBody());
            lastPath = exchange.getRequestURI().toString();
            lastAuthorization = exchange.getRequestHeaders().getFirst("Authorization");
            int status = Objects.requireNonNullElse(nextStatuses.poll(), 200);
            if (status == 200) {
              accepted.add(body);
            } else if (status == 429) {
              exchange.getResponseHeaders().add("Retry-After", "42");
            }
            if (status != HANG_UP) {
              exchange.sendResponseHeaders(status, 0);
              exchange.getResponseBody().write(("you asked for " + lastPath).getBytes(UTF_8));
            }
          }
        });
    server.start();
  }

  Endpoint endpoint() {
    return Endpoint.at("http://127.0.0.1:" + server.getAddress().getPort() + "/" + SECRET);
  }

  JsonNode last() {
    return accepted.get(accepted.size() - 1);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
