package dev.holdup.query.http;

import dev.holdup.query.fleet.Copies;
import dev.holdup.query.fleet.Fleet;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.Peers;
import dev.holdup.query.fleet.QueryException;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.report.Report;
import dev.holdup.topology.job.HoldupJob;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.util.JavalinException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** One instance's web server. */
public final class QueryServer implements Closeable {
  private final Copies copies;
  private final HttpSettings settings;
  private final Javalin server;

  private QueryServer(Copies copies, HttpSettings settings) {
    this.copies = copies;
    this.settings = settings;
    this.server = Javalin.create(this::configure);
  }

  /**
   * Listens at once. Until the job's stores are restored, {@code /ready} and queries answer 503.
   *
   * @throws IOException if the port cannot be had
   */
  public static QueryServer start(HoldupJob job, HttpSettings settings) throws IOException {
    return start(Copies.of(job), settings);
  }

  static QueryServer start(Copies copies, HttpSettings settings) throws IOException {
    QueryServer started = new QueryServer(copies, settings);
    try {
      started.server.start();
    } catch (JavalinException e) {
      throw new IOException("cannot listen on " + settings, e.getCause());
    }
    return started;
  }

  private void configure(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.jetty.addConnector(this::connector);
    Guard guard = new Guard(settings);
    config.routes.before(guard::checkHost);
    config.routes.get(
        "/ready",
        request -> {
          if (!copies.isRunning()) {
            throw new QueryException(
                QueryException.UNAVAILABLE, "the job is starting or rebalancing");
          }
          reply(request, Map.of("ready", true));
        });
    config.routes.get(
        "/api/v1/report",
        request -> {
          guard.checkToken(request);
          reply(
              request,
              Report.of(
                  new Fleet(copies, Peers.NONE),
                  new Sources(Set.copyOf(request.queryParams("source")), Map.of())));
        });
    config.routes.exception(
        QueryException.class,
        (refusal, request) -> {
          if (refusal.status() == QueryException.UNAVAILABLE) {
            request.header("Retry-After", "1");
          }
          reply(
              request.status(refusal.status()),
              Map.of("error", String.valueOf(refusal.getMessage())));
        });
  }

  private ServerConnector connector(Server jetty, HttpConfiguration http) {
    http.setSendServerVersion(false);
    SslContextFactory.Server tls = null;
    if (settings.tls() != null) {
      tls = new SslContextFactory.Server();
      tls.setSslContext(settings.tls());
      // Clients check the certificate's names. Probes come by address, which it need not list.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector = new ServerConnector(jetty, tls, new HttpConnectionFactory(http));
    connector.setHost(settings.host());
    connector.setPort(settings.port());
    return connector;
  }

  private static void reply(Context request, Object document) {
    try {
      request.contentType(ContentType.JSON).result(Json.MAPPER.writeValueAsBytes(document));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The address to show to the user. */
  public URI url() {
    String host = settings.host().contains(":") ? "[" + settings.host() + "]" : settings.host();
    return URI.create(settings.scheme() + "://" + host + ":" + server.port());
  }

  @Override
  public void close() {
    server.stop();
  }
}
