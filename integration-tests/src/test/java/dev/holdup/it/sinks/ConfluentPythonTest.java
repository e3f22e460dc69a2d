package dev.holdup.it.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.it.Api;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.kafka.Topics;
import dev.holdup.kafka.Topics.Output;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConfluentPythonTest {
  private static final String PYTHON = System.getenv("HOLDUP_TEST_PYTHON");

  @Test
  void confluentsClientWritesEventsThatAreAnalysedAndReadsEveryOutputTopic() {
    assumeTrue(
        PYTHON != null,
        "needs HOLDUP_TEST_PYTHON, an interpreter with Confluent's client: see docs/confluent.md");
    try (Pipeline pipeline = Pipeline.isolated("")) {
      Topics topics = pipeline.cluster().topics();

      assertThat(run(pipeline, "examples/python/holdup_example.py", List.of()))
          .startsWith("WARNING long_monitor_wait: ")
          .contains("400 ms", "shop.Ledger", "exporter");

      List<String> outputs = Stream.of(Output.values()).map(topics::output).toList();
      JsonNode read =
          Api.parse(
              run(pipeline, "integration-tests/src/test/python/confluent_round_trip.py", outputs));

      assertThat(outputs).allSatisfy(topic -> assertThat(read.path(topic)).as(topic).isNotEmpty());
      assertThat(pipeline.report("from-python").at("/gc/pauseNanos").asLong()).isEqualTo(7_000_000);
      assertThat(read.path(topics.output(Output.GC)).at("/0/durations/totalNanos").asLong())
          .isEqualTo(7_000_000);
      assertThat(read.path(topics.output(Output.CONTENTION)).at("/0/owners/0/thread").asText())
          .isEqualTo("exporter");
      assertThat(read.path(topics.output(Output.DEAD_LETTERS)).findValuesAsText("value"))
          .containsExactly("damaged");
    }
  }

  private static String run(Pipeline pipeline, String script, List<String> moreArguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            PYTHON,
            Program.ROOT.resolve(script).toString(),
            pipeline.cluster().bootstrapServers(),
            pipeline.registryUrl().toString());
    command.command().addAll(moreArguments);
    command.environment().put("HOLDUP_TOPICS_PREFIX", pipeline.cluster().topics().prefix());
    try (Program python = new Program(command)) {
      return python.succeeded().out();
    }
  }
}
