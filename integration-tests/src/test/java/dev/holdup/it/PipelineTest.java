package dev.holdup.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.Span;
import dev.holdup.avro.SpanBatch;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.kafka.Topics;
import org.junit.jupiter.api.Test;

class PipelineTest {
  private static final ThreadRef WORKER = new ThreadRef(1, 1, "worker");

  @Test
  void aPublishedPairReachesTheReportAndTheSpansTopic() {
    Pipeline pipeline = Pipeline.shared();

    JsonNode report =
        pipeline.publish(
            "one-pair",
            sink -> {
              sink.event(new Begin(100, WORKER, SpanKind.CALL, "load", 0, Stack.EMPTY));
              sink.event(new End(350, WORKER, SpanKind.CALL, "load", 0, Outcome.UNKNOWN));
            });

    assertThat(report.at("/kinds/CALL/totalNanos").asLong()).isEqualTo(250);
    assertThat(pipeline.topics().records(Topics.Output.SPANS, SpanBatch.class, "one-pair"))
        .flatExtracting(record -> record.value().getSpans())
        .extracting(Span::getDurationNanos)
        .containsExactly(250L);
  }

  @Test
  void aConfiguredThresholdReachesTheJob() {
    try (Pipeline strict = Pipeline.isolated("rules: {long_safepoint: {warning: 1ms}}")) {
      JsonNode report =
          strict.publish(
              "short-stop",
              sink ->
                  sink.event(
                      new Interval(
                          5_000_000,
                          ThreadRef.NONE,
                          2_000_000,
                          SpanKind.SAFEPOINT,
                          "ThreadDump",
                          Stack.EMPTY)));

      assertThat(report.path("alerts").findValuesAsText("rule")).containsExactly("long_safepoint");
    }
  }
}
