package dev.holdup.benchmarks.common;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.avro.SpanKind;
import dev.holdup.benchmarks.throughput.Totals;
import dev.holdup.kafka.Cluster;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.query.http.ApiClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;

/** {@code holdup up} as a process of its own, on free ports. */
public final class Pipeline implements AutoCloseable {
  /** Long enough for a busy machine. */
  public static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final Pattern READY =
      Pattern.compile("ready at (\\S+) \\(Kafka (\\S+), registry (\\S+),");

  private final Child child;
  private final URI url;
  private final String bootstrap;
  private final String registry;
  private final ApiClient api = new ApiClient("", null);

  /** Returns once it is ready. */
  public Pipeline(Path data, String jvmOptions, String... options) throws IOException {
    ProcessBuilder builder =
        Child.holdup(
            jvmOptions, "up", "--data=" + data, "--port=0", "--kafka-port=0", "--registry-port=0");
    builder.command().addAll(List.of(options));
    child = Child.start(builder);
    MatchResult ready =
        READY.matcher(child.awaitLine("is ready")).results().findFirst().orElseThrow();
    child.discardOutput();
    url = URI.create(ready.group(1));
    bootstrap = ready.group(2);
    registry = ready.group(3);
  }

  public Child child() {
    return child;
  }

  public Cluster cluster() {
    return Cluster.at(bootstrap, registry);
  }

  /** A publisher gives up within seconds, and on a busy machine a first contact takes longer. */
  public Publisher publisher() throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(cluster().clientProperties(Map.of()))) {
      admin.describeCluster().nodes().get();
    }
    return new Publisher(cluster());
  }

  /** A command of Holdup that talks to this pipeline's Kafka. */
  public ProcessBuilder client(String... arguments) {
    ProcessBuilder builder = Child.holdup("", arguments);
    builder.command().addAll(List.of("--bootstrap", bootstrap, "--registry", registry));
    return builder;
  }

  public JsonNode get(String query) {
    return api.get(url.resolve("/api/v1/" + query), JsonNode.class, PATIENCE).join();
  }

  /** Of the sources that an API parameter selects. */
  public Totals totals(String selection) {
    Totals totals = new Totals();
    for (SpanKind kind : SpanKind.values()) {
      JsonNode all = get("spans?kind=" + kind + "&" + selection).path("all");
      if (all.path("count").asLong() > 0) {
        totals.add(kind, all.path("count").asLong(), all.path("totalNanos").asLong());
      }
    }
    return totals;
  }

  @Override
  public void close() {
    child.close();
  }
}
