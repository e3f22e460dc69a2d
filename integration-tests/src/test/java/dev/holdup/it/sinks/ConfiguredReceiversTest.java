package dev.holdup.it.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.avro.SpanKind;
import dev.holdup.cli.Lifetime;
import dev.holdup.cli.config.Config;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.it.Api;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.producer.publish.SourceOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfiguredReceiversTest {
  private static final Wait SLOW_WAIT =
      new Wait(
          2_000_000_000L,
          new ThreadRef(1, 1, "worker"),
          400_000_000,
          SpanKind.MONITOR_ENTER,
          "shop.Ledger",
          7,
          Stack.of("shop.Orders.post"),
          -1,
          ThreadRef.NONE);

  @Test
  void theAlertsCommandPrintsEveryAlertButDeliversOnlyTheLiveOne(@TempDir Path folder)
      throws IOException {
    try (Inbox inbox = new Inbox();
        Pipeline pipeline = Pipeline.isolated("")) {
      Path config =
          Files.writeString(
              folder.resolve("holdup.yaml"),
              "receivers: {hook: {type: webhook, group-wait: 0s, url: '" + inbox.url() + "'}}");
      pipeline.publish("recording", sink -> sink.event(SLOW_WAIT));

      try (Program alerts = pipeline.holdup("alerts", "--json", "--config", config)) {
        alerts.awaitOutput("source ended");
        pipeline.publish(
            new SourceOptions("live", "live", "test", Map.of(), true, false),
            sink -> sink.event(SLOW_WAIT));

        await()
            .atMost(Program.PATIENCE)
            .untilAsserted(
                () -> {
                  assertThat(inbox.bodies)
                      .map(ConfiguredReceiversTest::change)
                      .containsExactly("live firing", "live resolved");
                  assertThat(alerts.out().lines().map(Api::parse))
                      .map(ConfiguredReceiversTest::change)
                      .containsExactly(
                          "recording firing", "recording resolved", "live firing", "live resolved");
                });
        assertThat(inbox.texts("/link"))
            .allMatch(
                link -> link.startsWith(pipeline.api().url() + "/#/incident?source=live&id="));
        assertThat(alerts.terminate().err()).doesNotContain(inbox.url(), "Exception");
      }
    }
  }

  @Test
  void anInstanceRoutesByLabelAndCountsItsDeliveries(@TempDir Path folder) throws IOException {
    Pipeline pipeline = Pipeline.shared();
    try (Inbox inbox = new Inbox();
        Lifetime lifetime = new Lifetime()) {
      Path config =
          Files.writeString(
              folder.resolve("holdup.yaml"),
              "receivers: {ours: {type: webhook, replays: true, labels: {team: routed}, url: '"
                  + inbox.url()
                  + "'}}");
      pipeline.instance().startReceivers(Config.load(config, Map.of(), warning -> {}), lifetime);

      for (String team : List.of("unrouted", "routed")) {
        pipeline.publish(
            new SourceOptions(team, team, "test", Map.of("team", team), false, false),
            sink -> sink.event(SLOW_WAIT));
      }

      await()
          .atMost(Program.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(pipeline.api().text("/metrics"))
                      .contains(
                          "holdup_alert_deliveries_total{outcome=\"delivered\",receiver=\"ours\"} 2.0"));
      assertThat(inbox.bodies)
          .map(ConfiguredReceiversTest::change)
          .containsExactly("routed firing", "routed resolved");
    }
  }

  private static String change(JsonNode alert) {
    return alert.path("source").asText() + " " + alert.path("state").asText();
  }
}
