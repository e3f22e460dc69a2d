package dev.holdup.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WaitSumsTest {
  private static final int PARKS_PER_ROUND = 100_000;
  private static final int ROUNDS = 3;

  @Test
  void whenParksAreManyFewAreAddedAndTheSumsStayRight(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path file = folder.resolve("sums.jfr");
    int added = 0;
    try (Recording recording = new Recording()) {
      recording.enable(Events.WaitSum.class);
      recording.start();
      WaitSums sums = new WaitSums(new Hook("sums"));
      for (int round = 0; round < ROUNDS; round++) {
        park(sums, Park.Awaited.LOCK, new ReentrantLock());
        added = park(sums, Park.Awaited.OTHER_OBJECT, new Object());
        sums.round();
      }
      // What no waiter has written is due after half a second.
      Thread.sleep(600);
      sums.round();
      recording.dump(file);
    }

    Map<String, Long> nanos = new HashMap<>();
    RecordingFile.readAllEvents(file)
        .forEach(sum -> nanos.merge(sum.getString("parkedClass"), sum.getLong("total"), Long::sum));
    assertThat(added).isLessThan(PARKS_PER_ROUND / 10);
    assertThat(nanos)
        .containsEntry(ReentrantLock.class.getName(), ROUNDS * PARKS_PER_ROUND * 1000L);
    assertThat(nanos.get(Object.class.getName()))
        .isCloseTo(ROUNDS * PARKS_PER_ROUND * 1000L, withinPercentage(5));
  }

  /** Each park lasts a microsecond. Returns how many were added. */
  private static int park(WaitSums sums, Park.Awaited awaited, Object blocker) {
    int added = 0;
    for (int i = 0; i < PARKS_PER_ROUND; i++) {
      int weight = sums.drawWeight(awaited, 1000);
      if (weight > 0) {
        sums.addPark(blocker, 1000, weight);
        added++;
      }
    }
    return added;
  }
}
