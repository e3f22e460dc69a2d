package dev.holdup.cli;

import dev.holdup.alert.AlertDocument;
import dev.holdup.cli.config.Config;
import dev.holdup.cli.config.Receivers;
import dev.holdup.kafka.Cluster;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.query.http.HttpSettings;
import dev.holdup.query.http.QueryServer;
import dev.holdup.sinks.alerts.Alerting;
import dev.holdup.sinks.alerts.DeliveryCounter;
import dev.holdup.topology.job.HoldupJob;
import dev.holdup.topology.job.JobSettings;
import java.io.IOException;
import java.net.URI;

/** One instance of the pipeline on a cluster: the streaming job and its web server. */
public record Instance(Cluster cluster, HoldupJob job, QueryServer server) {
  /** Returns once queries are answered. The lifetime stops it, and fails if the job dies. */
  public static Instance start(
      Cluster cluster, JobSettings settings, HttpSettings http, Lifetime lifetime)
      throws IOException {
    HoldupJob job = lifetime.own(startJob(cluster, settings, lifetime));
    QueryServer server = lifetime.own(QueryServer.start(job, http));
    server.acceptUploads(new IngestingUploader(cluster, ReadOptions.NONE));
    NativeHeap.keepTrimmed(lifetime);
    lifetime.await(job.running());
    return new Instance(cluster, job, server);
  }

  static HoldupJob startJob(Cluster cluster, JobSettings settings, Lifetime lifetime) {
    HoldupJob job = HoldupJob.start(cluster, settings);
    var unused =
        job.failure()
            .thenAccept(
                cause ->
                    lifetime.fail(
                        new CommandException(
                            "the streaming job stopped: " + Failures.describe(cause), cause)));
    return job;
  }

  public URI url() {
    return server.url();
  }

  /** Delivers alerts to the configured receivers, or else to the console. */
  public void startReceivers(Config config, Lifetime lifetime) {
    Receivers receivers = config.receivers();
    Alerting alerting =
        lifetime.own(
            Alerting.start(cluster, receivers.all(receivers.dashboard(url()), Console.OUT::print)));
    alerting
        .counts()
        .forEach(
            (receiver, counts) -> {
              for (DeliveryCounter counter : DeliveryCounter.values()) {
                server
                    .metrics()
                    .countDeliveries(
                        receiver, AlertDocument.words(counter), () -> counts.get(counter));
              }
            });
  }
}
