package dev.holdup.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.Severity;
import dev.holdup.sinks.alerts.Route;
import dev.holdup.sinks.alerts.Subscription;
import dev.holdup.sinks.receivers.Dashboard;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReceiversTest {
  private static final Dashboard DASHBOARD = new Dashboard(URI.create("http://127.0.0.1:1"));

  @TempDir Path folder;

  @Test
  void withoutReceiversTheConsoleShowsEverything() throws IOException {
    Receivers receivers = load("");

    assertThat(receivers.all(DASHBOARD, line -> {}))
        .extracting(Subscription::name, Subscription::route)
        .containsExactly(tuple("console", Route.EVERYTHING));
    assertThat(receivers.silent(DASHBOARD)).isEmpty();
    assertThat(receivers.dashboard(DASHBOARD.publicUrl())).isEqualTo(DASHBOARD);
  }

  @Test
  void readsEveryTypeAndOnlyLocalOnesHearOfRecordingsUnasked() throws IOException {
    Receivers receivers =
        load(
            """
        public-url: http://127.0.0.1:2/holdup
        receivers:
          screen: {type: console}
          log: {type: jsonl, file: '%s'}
          hook: {type: webhook, url: 'http://127.0.0.1:1/h', headers: {Authorization: 'Bearer ${KEY}'}, replays: true}
          chat: {type: slack, url: 'http://127.0.0.1:1/${KEY}', group-wait: 10s}
          manager: {type: alertmanager, url: ['http://127.0.0.1:1', 'http://127.0.0.1:2'], hold: 1m}
          pager:
            type: pagerduty
            url: http://127.0.0.1:1/v2/enqueue
            routing-key: ${KEY}
            rules: [deadlock, stuck_thread]
            severity: critical
            labels: {env: production}
        """
                .formatted(folder.resolve("alerts.jsonl")));

    List<Subscription> all = receivers.all(DASHBOARD, line -> {});
    assertThat(all)
        .filteredOn(each -> each.route().replays())
        .map(Subscription::name)
        .containsExactly("screen", "log", "hook");
    assertThat(all.get(3).groupWait()).hasSeconds(10);
    assertThat(all.get(5).route())
        .isEqualTo(
            new Route(
                Set.of("deadlock", "stuck_thread"),
                Severity.CRITICAL,
                Map.of("env", "production"),
                false));
    assertThat(receivers.silent(DASHBOARD))
        .map(Subscription::name)
        .containsExactly("log", "hook", "chat", "manager", "pager");
    assertThat(receivers.dashboard(DASHBOARD.publicUrl()).publicUrl())
        .hasToString("http://127.0.0.1:2/holdup");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      type: email       | replays: true                    | line 3: receivers.r.type: 'email' is unknown; choose from console, jsonl
      replays: true     | severity: critical               | line 2: receivers.r.type: is missing
      type: slack       | replays: true                    | line 2: receivers.r.url: is missing
      type: alertmanager| replays: true                    | line 2: receivers.r.url: is missing
      type: slack       | url: 127.0.0.1/${KEY}            | line 4: receivers.r.url: is not an http
      type: pagerduty   | url: http://127.0.0.1:1          | line 2: receivers.r.routing-key: is missing
      type: console     | severity: fatal                  | line 4: receivers.r.severity: 'fatal' is unknown; choose from warning, critical
      type: console     | url: http://127.0.0.1:1/${KEY}   | line 4: receivers.r: unknown key 'url'
      type: console     | rules: [deadlock, dedlock]       | line 4: receivers.r.rules.2: 'dedlock' is unknown; choose from long_monitor_wait
      type: console     | group-wait: 1h                   | line 4: receivers.r.group-wait: is at most 5m
      type: jsonl       | file: no/such/folder/a.jsonl     | line 4: receivers.r.file:
      """)
  void aMistakeNamesItsLineAndNoSecret(String third, String fourth, String message) {
    assertThatThrownBy(() -> load("receivers:\n  r:\n    " + third + "\n    " + fourth + "\n"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cr3t");
  }

  private Receivers load(String yaml) throws IOException {
    return Config.load(
            Files.writeString(folder.resolve("holdup.yaml"), yaml),
            Map.of("KEY", "s3cr3t"),
            warning -> {})
        .receivers();
  }
}
