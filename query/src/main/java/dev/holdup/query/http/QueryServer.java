package dev.holdup.query.http;

import dev.holdup.query.fleet.Copies;
import dev.holdup.query.metrics.Metrics;
import dev.holdup.topology.job.HoldupJob;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.util.JavalinException;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.List;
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
  private final Uploads uploads = new Uploads();
  private final Metrics metrics;
  private final Javalin server;

  private QueryServer(Copies copies, HttpSettings settings) {
    this.copies = copies;
    this.settings = settings;
    this.metrics = new Metrics(copies);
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
    config.http.prefer405over404 = true;
    new Routes(copies, settings, uploads, metrics).addTo(config.routes);
    config.staticFiles.add("/dashboard");
    config.staticFiles.enableWebjars();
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

  /** Until this is called, uploads are answered with 503. */
  public void acceptUploads(Uploader uploader) {
    uploads.handTo(uploader);
  }

  /** The method and path of each route. */
  List<String> routes() {
    return server.unsafe.internalRouter.allHttpHandlers().stream()
        .map(route -> route.endpoint)
        .filter(route -> route.method.isHttpMethod())
        .map(route -> route.method + " " + route.path)
        .toList();
  }

  public Metrics metrics() {
    return metrics;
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
