package dev.holdup.alert;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.DeadlockEdge;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.Severity;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AlertDocumentTest {
  @Test
  void aFiringAlertHasWordsAndIsoTimesAndNoResolution() {
    JsonNode json = json(deadlock());

    assertThat(json.path("severity").asText()).isEqualTo("critical");
    assertThat(json.path("state").asText()).isEqualTo("firing");
    assertThat(json.path("firstAt").asText()).isEqualTo("2023-11-14T22:13:20.000001Z");
    assertThat(json.path("worstNanos").longValue()).isEqualTo(2_500_000_000L);
    assertThat(json.at("/cycle/0/owner").asText()).isEqualTo("b");
    assertThat(json.fieldNames()).toIterable().doesNotContain("resolution", "resolvedAt");
  }

  @Test
  void aResolvedAlertSaysWhenAndWhy() {
    Alert alert = deadlock();
    alert.setState(AlertState.RESOLVED);
    alert.setResolution(Resolution.SOURCE_ENDED);
    alert.setResolvedMicros(1_700_000_060_000_000L);

    assertThat(json(alert).path("resolution").asText()).isEqualTo("source ended");
    assertThat(json(alert).path("resolvedAt").asText()).isEqualTo("2023-11-14T22:14:20Z");
  }

  @Test
  void terminalTextLosesEscapesAndLineBreaksButKeepsLetters() {
    String name = "a\033[2Jb\r\n" + (char) 0x9b + (char) 0x202e + "größe";

    assertThat(TerminalText.safe(name)).isEqualTo("a [2Jb    größe");
  }

  private static JsonNode json(Alert alert) {
    return new ObjectMapper().valueToTree(AlertDocument.of(alert));
  }

  private static Alert deadlock() {
    return Alert.newBuilder()
        .setId("i")
        .setRevision(1)
        .setSource("s")
        .setSourceName("orders")
        .setLabels(Map.of())
        .setLive(true)
        .setRule("deadlock")
        .setSubject("A, B")
        .setGroupKey("g")
        .setSeverity(Severity.CRITICAL)
        .setState(AlertState.FIRING)
        .setResolution(Resolution.NONE)
        .setSummary("2 threads are deadlocked")
        .setFirstMicros(1_700_000_000_000_001L)
        .setLastMicros(1_700_000_002_000_000L)
        .setResolvedMicros(0)
        .setCount(1)
        .setWorstNanos(2_500_000_000L)
        .setWorstEndMicros(1_700_000_002_000_000L)
        .setThreads(List.of("a", "b"))
        .setStack(List.of())
        .setOwner("")
        .setOwnerStack(List.of())
        .setExplanation("")
        .setCycle(List.of(new DeadlockEdge("a", "B", "b", List.of("shop.A.run"))))
        .build();
  }
}
