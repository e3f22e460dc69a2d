package dev.holdup.producer.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Wait;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ThresholdsTest {
  private Thresholds thresholds = Thresholds.withoutAgent(Duration.ofMillis(1), 0);
  private long nanoTime;

  private String parkThresholdAfter(int seconds, int parksPerSecond, long parkMillis) {
    Wait park =
        new Wait(
            0,
            ThreadRef.NONE,
            parkMillis * 1_000_000,
            SpanKind.PARK,
            "",
            0,
            Stack.EMPTY,
            -1,
            ThreadRef.NONE);
    for (int second = 0; second < seconds; second++) {
      for (int i = 0; i < parksPerSecond; i++) {
        thresholds.observe(park);
      }
      nanoTime += 1_000_000_000;
      thresholds.adapt(nanoTime);
    }
    return thresholds.settings(false).get("jdk.ThreadPark#threshold");
  }

  @Test
  void aThresholdRisesJustPastAFloodAndComesBackAfterIt() {
    assertThat(parkThresholdAfter(20, 900, 3)).isEqualTo("1 ms");
    assertThat(parkThresholdAfter(20, 2000, 3)).isEqualTo("4 ms");
    assertThat(thresholds.settings(false)).containsEntry("jdk.JavaMonitorEnter#threshold", "1 ms");
    assertThat(parkThresholdAfter(120, 0, 0)).isEqualTo("1 ms");
  }

  @Test
  void withTheAgentTheJdkGivesWayFarSoonerAndTheAgentGoesOnRecording() {
    thresholds = Thresholds.withAgent(Duration.ofMillis(1), new Saturation(2, () -> nanoTime), 0);

    assertThat(parkThresholdAfter(20, 90, 3)).isEqualTo("1 ms");
    assertThat(parkThresholdAfter(20, 300, 3)).isEqualTo("4 ms");
    assertThat(thresholds.settings(false))
        .containsEntry("holdup.ThreadPark#threshold", "1 ms")
        .containsEntry("holdup.Unpark#threshold", "1 ms");
  }

  @Test
  void aSaturatedJvmKeepsFewBriefWaitsAndAllOthers() {
    thresholds =
        Thresholds.withAgent(Duration.ofMillis(1), new Saturation(2, () -> 2 * nanoTime), 0);

    parkThresholdAfter(20, 30, 3);
    assertThat(thresholds.settings(false)).containsEntry("holdup.ThreadPark#threshold", "1 ms");
    parkThresholdAfter(20, 60, 9);
    assertThat(thresholds.settings(false)).containsEntry("holdup.ThreadPark#threshold", "10 ms");
    parkThresholdAfter(20, 900, 11);
    assertThat(thresholds.settings(false)).containsEntry("holdup.ThreadPark#threshold", "10 ms");
  }

  @Test
  void itNeverHidesAWaitThatTheDefaultRulesAlertOn() {
    assertThat(parkThresholdAfter(20, 5000, 1000)).isEqualTo("200 ms");
  }
}
