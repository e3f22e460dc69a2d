package dev.holdup.it.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.cli.config.Config;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.topology.job.HoldupJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FencingTest {
  /** A second job with the same id stands in for a join request that a stall has delayed. */
  @Test
  void aLoneInstanceCarriesOnAfterItIsFenced(@TempDir Path folder) throws IOException {
    try (Pipeline pipeline = Pipeline.isolated("")) {
      pipeline.api().awaitReady();
      HoldupJob job = pipeline.instance().job();
      Config defaults = Config.load(null, Map.of(), warning -> {});
      try (HoldupJob unused = HoldupJob.start(pipeline.cluster(), defaults.job().local(folder))) {
        await().atMost(Program.PATIENCE).until(() -> job.failure().isDone() || lostAThread(job));
      }
      assertThat(job.failure()).isNotDone();

      JsonNode report = pipeline.analyze(Workload.writeFile(folder.resolve("t.jsonl"), 100, 0));

      assertThat(Workload.totalsIn(report)).isEqualTo(Workload.fileTotals(100));
    }
  }

  private static boolean lostAThread(HoldupJob job) {
    return job.streams().metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("failed-stream-threads"))
        .anyMatch(metric -> ((Number) metric.metricValue()).intValue() > 0);
  }
}
