package dev.holdup.it.sinks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook on loopback that keeps what it is sent, unless it is down. */
final class Inbox implements AutoCloseable {
  final List<JsonNode> bodies = new CopyOnWriteArrayList<>();
  volatile boolean down;
  private final HttpServer server;

  Inbox() throws IOException {
    ObjectMapper json = new ObjectMapper();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            JsonNode body = json.readTree(exchange.getRequestBody());
            exchange.sendResponseHeaders(!down && bodies.add(body) ? 200 : 503, -1);
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/inbox";
  }

  /** The text at this JSON pointer in each body. */
  List<String> texts(String pointer) {
    return bodies.stream().map(body -> body.at(pointer).asText()).toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
