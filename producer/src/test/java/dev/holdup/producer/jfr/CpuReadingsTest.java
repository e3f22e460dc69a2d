package dev.holdup.producer.jfr;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.event.TraceEvent.CpuShortage;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuReadingsTest {
  @Name("holdup.CpuThrottling")
  static final class Totals extends Event {
    long cpuElapsedSlices;
    long cpuThrottledSlices;
    long cpuThrottledTime;
  }

  @Test
  void throttlingIsWhatTheTotalsGainedSinceTheReadingBefore(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("throttled.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      write(1000, 900);
      Thread.sleep(600);
      write(1020, 915);
      recording.dump(file);
    }

    assertThat(Recordings.read(Files.readAllBytes(file)).eventsOf(CpuShortage.class))
        .extracting(CpuShortage::throttledPercent)
        .containsExactly(75);
  }

  private static void write(long slices, long throttledSlices) {
    Totals totals = new Totals();
    totals.cpuElapsedSlices = slices;
    totals.cpuThrottledSlices = throttledSlices;
    totals.commit();
  }
}
