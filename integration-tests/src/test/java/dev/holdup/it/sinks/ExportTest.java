package dev.holdup.it.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.it.Pipeline;
import dev.holdup.sinks.SinkException;
import dev.holdup.sinks.export.SpanExport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exported file, read back, has the spans that were exported. */
class ExportTest {
  private static final long EPOCH_NANOS = 1_800_000_000_000_000_000L;

  private final Pipeline pipeline = Pipeline.shared();

  @TempDir Path folder;

  @Test
  void overlappingSpansOfEveryKindComeBackOnceEvenAfterAReplace() {
    Random random = new Random(1);
    List<Interval> intervals =
        IntStream.range(0, 5000)
            .mapToObj(
                i ->
                    new Interval(
                        EPOCH_NANOS + 1001L * i,
                        new ThreadRef(i % 2, i % 3, "thread"),
                        random.nextInt(1 << random.nextInt(16)),
                        SpanKind.values()[random.nextInt(SpanKind.values().length)],
                        "name-" + i % 7,
                        Stack.EMPTY))
            .toList();
    pipeline.publish("to-export", sink -> intervals.subList(0, 100).forEach(sink::event));
    pipeline.publisher().forget("to-export");
    pipeline.publish("to-export", sink -> intervals.forEach(sink::event));
    Path file = folder.resolve("export.json");

    pipeline
        .holdup("export", "--source", "to-export", "--output", file)
        .succeeded()
        .awaitOutput("Exported 5,000 spans");

    JsonNode kinds = pipeline.analyze(file).path("kinds");
    for (SpanKind kind : SpanKind.values()) {
      var expected =
          intervals.stream()
              .filter(interval -> interval.kind() == kind)
              .mapToLong(Interval::durationNanos)
              .summaryStatistics();
      assertThat(kinds.path(kind.name()).path("count").asLong())
          .as("%s", kind)
          .isPositive()
          .isEqualTo(expected.getCount());
      assertThat(kinds.path(kind.name()).path("totalNanos").asLong())
          .as("%s", kind)
          .isEqualTo(expected.getSum());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jfr/jdk17-convoy-deadlock.jfr",
        "ftrace/workqueue-locks.txt",
        "chrome/node20-gc.json"
      })
  void aRealRecordingComesBackWithTheSameTotals(String name) throws IOException {
    Path trace = Path.of(System.getProperty("holdup.traces"), name);
    assumeTrue(Files.exists(trace), "needs the recording " + name + " in the folder holdup.traces");
    JsonNode original = pipeline.analyze(trace);
    Path file = folder.resolve("export.json");

    SpanExport.write(
        pipeline.cluster(), original.path("id").asText(), () -> Files.newOutputStream(file));

    assertThat(pipeline.analyze(file).path("kinds")).isNotEmpty().isEqualTo(original.path("kinds"));
  }

  @Test
  void anUnknownSourceIsAnError() {
    assertThatThrownBy(
            () -> SpanExport.write(pipeline.cluster(), "nobody", ByteArrayOutputStream::new))
        .isInstanceOf(SinkException.class)
        .hasMessageContaining("no spans of source nobody");
  }
}
