package dev.holdup.sinks.alerts;

import static dev.holdup.sinks.alerts.Alerts.critical;
import static dev.holdup.sinks.alerts.Alerts.resolved;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.Alert;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.Severity;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class OpenIncidentsTest {
  private static final TopicPartition PARTITION = new TopicPartition("alerts", 0);

  private final DeliveryCounts counts = new DeliveryCounts();
  private OpenIncidents incidents = new OpenIncidents(Rounds.LIVE, counts);
  private long offset;

  @Test
  void aRouteNeedsItsRuleItsSeverityAndEveryLabel() {
    Route route =
        new Route(
            Set.of("long_monitor_wait"), Severity.CRITICAL, Map.of("service", "orders"), false);

    assertThat(route.matches(critical("a").build())).isTrue();
    assertThat(route.matches(Alerts.warning("a").build())).isFalse();
    assertThat(route.matches(critical("a").setRule("deadlock").build())).isFalse();
    assertThat(route.matches(critical("a").setLabels(Map.of("service", "search")).build()))
        .isFalse();
    assertThat(route.matches(critical("a").setLabels(Map.of()).build())).isFalse();
    assertThat(route.matches(critical("a").setLive(false).build())).isFalse();
  }

  @Test
  void aCauseTurnsWhenItBeginsGetsWorseAndIsOverEverywhere() {
    assertThat(apply(Alerts.warning("a"))).containsExactly("firing [a] turning");
    assertThat(apply(Alerts.warning("b"))).containsExactly("firing [b]");
    assertThat(apply(critical("b"))).containsExactly("firing [b] turning");
    assertThat(apply(critical("a"))).containsExactly("firing [a]");
    assertThat(apply(resolved("a"))).containsExactly("resolved [a]");
    assertThat(apply(resolved("b"))).containsExactly("resolved [b] turning");
    assertThat(apply(Alerts.warning("c"))).containsExactly("firing [c] turning");
  }

  @Test
  void differentCausesAreDifferentNoticesWithTheWorstIncidentFirst() {
    assertThat(apply(Alerts.warning("a"), Alerts.warning("x").setGroupKey("other"), critical("b")))
        .containsExactly("firing [b, a] turning", "firing [x] turning");
  }

  @Test
  void aResolutionFollowsItsIncidentEvenOutsideTheRoute() {
    incidents = new OpenIncidents(new Route(Set.of(), Severity.CRITICAL, Map.of(), false), counts);

    assertThat(apply(Alerts.warning("a"), Alerts.warning("b"))).isEmpty();
    assertThat(apply(critical("a"))).containsExactly("firing [a] turning");
    assertThat(apply(resolved("a"), resolved("b"))).containsExactly("resolved [a] turning");
  }

  @Test
  void anIncidentFirstHeardOfWhenOverFiresOnceAndItsAmendmentsDoNot() {
    assertThat(apply(resolved("a"))).containsExactly("firing [a] turning", "resolved [a] turning");
    assertThat(apply(resolved("a").setOwner("late news"))).containsExactly("resolved [a]");
  }

  @Test
  void removingAnIncidentThatWasNeverAnnouncedPagesNobody() {
    assertThat(apply(resolved("a").setResolution(Resolution.REMOVED)))
        .containsExactly("resolved [a]");
  }

  @Test
  void anIncidentThatReopensWithinARoundStaysFiring() {
    apply(Alerts.warning("a"));

    assertThat(apply(resolved("a"), Alerts.warning("a"))).containsExactly("firing [a]");
  }

  @Test
  void replayStartsWhereTheOldestOpenIncidentWasRouted() {
    apply(Alerts.warning("a"), Alerts.warning("b"), critical("b"), resolved("a"));
    assertThat(incidents.oldestOffsets()).isEqualTo(Map.of(PARTITION, 1L));

    apply(resolved("b"));
    assertThat(incidents.oldestOffsets()).isEmpty();
  }

  @Test
  void openIncidentsAreCappedAndTheExcessIsCounted() {
    apply(
        IntStream.range(0, OpenIncidents.MAX_OPEN + 3)
            .mapToObj(i -> Alerts.warning("i" + i))
            .toArray(Alert.Builder[]::new));

    assertThat(incidents.apply(List.of()).firing()).hasSize(OpenIncidents.MAX_OPEN);
    assertThat(counts.get(DeliveryCounter.EVICTED)).isEqualTo(3);
  }

  private List<String> apply(Alert.Builder... alerts) {
    return incidents
        .apply(
            Stream.of(alerts)
                .map(alert -> new AlertRecord(PARTITION, offset++, alert.build()))
                .toList())
        .notices()
        .stream()
        .map(
            notice ->
                (notice.isFiring() ? "firing " : "resolved ")
                    + notice.alerts().stream().map(Alert::getId).toList()
                    + (notice.turningPoint() ? " turning" : ""))
        .toList();
  }
}
