package dev.holdup.producer.etw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.PairedSpans.Paired;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.ReadOptions.EventPair;
import dev.holdup.producer.read.SharedTraces;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real recordings, against values that other tools gave. */
class EtwRecordingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP_Server.etl",
        "gcevents.etl.zip",
        "net.4.5.2.x86.etl.zip",
        "tracerpt-pairs.csv"
      })
  void matchesTheExpectedCountsAndTotals(String name) throws IOException {
    JsonNode row =
        new ObjectMapper().readTree(SharedTraces.path("expected.json").toFile()).get("etw/" + name);
    ReadOptions options = ReadOptions.NONE;
    if (row.has("options")) {
      String[] ids = row.at("/options/3").asText().split(":");
      options =
          Samples.options(
              SharedTraces.path(row.at("/options/1").asText()),
              new EventPair(Integer.parseInt(ids[0]), Integer.parseInt(ids[1])));
    }
    byte[] content = Samples.real(name);

    CollectingSink sink = CollectingSink.read(new EtwFormat(), content, options);

    assertThat(new EtwFormat().recognises(new TraceInput(name, new ByteArrayInputStream(content))))
        .isTrue();
    PairedSpans spans = new PairedSpans(sink.events);
    assertThat(row.get("kinds").properties())
        .isNotEmpty()
        .allSatisfy(
            expected -> {
              SpanKind kind = SpanKind.valueOf(expected.getKey());
              assertThat(spans.of(kind)).hasSize(expected.getValue().get(0).asInt());
              assertThat(spans.totalNanos(kind))
                  .isCloseTo(
                      expected.getValue().get(1).asLong(),
                      within(spans.of(kind).size() * row.path("toleranceNanos").asLong()));
            });
    assertThat(sink.damage).isEmpty();
    assertThat(sink.counters)
        .doesNotContainKeys("incompletePayloads", "unreadableManifests", "missingBuffers");
    assertThat(sink.events.stream().map(TraceEvent::timeNanos)).isSorted();
  }

  @Test
  void collectionsSuspensionsAndHeapSizesAgreeWithPerfView() throws IOException {
    CollectingSink sink = Samples.read(Samples.real("gcevents.etl.zip"));
    PairedSpans spans = new PairedSpans(sink.events);
    long startNanos = sink.covered.get(0);

    assertAgree(spans.of(SpanKind.GC_CYCLE), startNanos, "Start", "Stop");
    assertAgree(spans.of(SpanKind.GC_PAUSE), startNanos, "SuspendEEStart", "RestartEEStop");
    assertAgree(spans.of(SpanKind.SAFEPOINT), startNanos, "SuspendEEStart", "RestartEEStop");
    assertThat(sink.eventsOf(GcInterval.class))
        .extracting(pause -> pause.name() + " " + pause.cause())
        .isEqualTo(
            baseline("Start").stream()
                .map(line -> "gen" + field(line, "Depth") + " " + field(line, "Reason"))
                .toList());
    assertThat(sink.eventsOf(HeapSize.class))
        .extracting(size -> Long.toString(size.usedBytes()))
        .isEqualTo(
            baseline("HeapStats").stream().map(line -> field(line, "TotalHeapSize")).toList());
  }

  @Test
  void theRuntimesManifestAddsItsOtherEventsAndChangesNoCollection() throws IOException {
    byte[] content = Samples.real("gcevents.etl.zip");
    CollectingSink sink =
        CollectingSink.read(
            new EtwFormat(), content, Samples.options(SharedTraces.path("etw/ClrEtwAll.man")));
    PairedSpans spans = new PairedSpans(sink.events);

    assertThat(spans.of(SpanKind.GC_CYCLE))
        .isEqualTo(new PairedSpans(Samples.read(content).events).of(SpanKind.GC_CYCLE));
    assertAgree(spans.of(SpanKind.CALL), sink.covered.get(0), "FinalizersStart", "FinalizersStop");
    assertThat(Samples.markers(sink))
        .filteredOn(marker -> marker.contains("AllocationTick"))
        .hasSize(12)
        .first()
        .asString()
        .contains("TypeName=System.String", "AllocationKind=Small");
  }

  @Test
  void embeddedManifestsNameTheirEventsAndAShutdownIsNoPause() throws IOException {
    CollectingSink sink = Samples.read(Samples.real("net.4.5.2.x86.etl.zip"));
    PairedSpans spans = new PairedSpans(sink.events);

    assertThat(spans.of(SpanKind.CALL)).extracting(Paired::name).contains("PerfView/Tracing");
    assertThat(spans.of(SpanKind.GC_PAUSE)).hasSize(80);
    assertThat(sink.eventsOf(GcBegin.class))
        .filteredOn(begin -> begin.collector().isEmpty())
        .extracting(GcBegin::name)
        .containsExactly("SuspendForShutdown");
    assertThat(sink.counters).containsEntry("duplicateEvents", 80L);
    assertThat(Samples.markers(sink))
        .filteredOn(marker -> marker.contains("CommandLine"))
        .containsOnly("PerfView/CommandLineParameters: ");
  }

  @ParameterizedTest
  @CsvSource({
    "ClrEtwAll.man, 384",
    "ETWProvider.man, 25",
    "HTTP_Server.man, 85",
    "node_etw_provider.man, 12"
  })
  void realManifestsLoad(String name, int events) throws IOException {
    List<Provider> providers = ManifestParser.parse(new ByteArrayInputStream(Samples.real(name)));

    assertThat(providers).flatExtracting(Provider::events).hasSize(events);
  }

  @Test
  void nodesOpcodeNamesPair() throws IOException {
    EtlFile log = new EtlFile("77754e9b-264b-4d8d-b981-e4135c1ecb0c");
    log.event(1, 1).event(2, 7, 1, 0).event(5, 8, 1, 0).event(9, 2);

    assertThat(
            Samples.spans(
                log.read(Samples.options(SharedTraces.path("etw/node_etw_provider.man")))))
        .containsExactly(
            "CALL NodeJS-ETW-provider/NODE_GC 3", "CALL NodeJS-ETW-provider/NODE_HTTP_SERVER 8");
  }

  @Test
  void mutatedRecordingsAreReadOrRefused() throws IOException {
    ReadOptions http = Samples.options(SharedTraces.path("etw/HTTP_Server.man"));
    Mutations.assertSurvives(
        new EtwFormat(), Arrays.copyOf(Samples.real("HTTP_Server.etl"), 30_000), http, 40);
    Mutations.assertSurvives(
        new EtwFormat(),
        Arrays.copyOf(Samples.real("net.4.5.2.x86.etl.zip"), 60_000),
        ReadOptions.NONE,
        200);
  }

  private static void assertAgree(List<Paired> spans, long startNanos, String begin, String end)
      throws IOException {
    List<String> begins = baseline(begin);
    List<String> ends = baseline(end);
    assertThat(spans).isNotEmpty().hasSameSizeAs(begins);
    for (int i = 0; i < spans.size(); i++) {
      Paired span = spans.get(i);
      long endNanos = span.endNanos() - startNanos;
      assertThat(endNanos - span.durationNanos()).isCloseTo(nanos(begins.get(i)), within(500L));
      assertThat(endNanos).isCloseTo(nanos(ends.get(i)), within(500L));
      assertThat(span.thread().threadId()).hasToString(field(begins.get(i), "TID"));
    }
  }

  private static List<String> baseline(String event) throws IOException {
    return Files.readAllLines(SharedTraces.path("etw/gcevents.baseline.txt")).stream()
        .filter(line -> line.contains("/GC/" + event + " "))
        .map(line -> line.replace(",", ""))
        .toList();
  }

  private static long nanos(String line) {
    return Math.round(
        Double.parseDouble(line.substring("EVENT ".length(), line.indexOf(':'))) * 1e6);
  }

  private static String field(String line, String name) {
    return line.split(" " + name + "=")[1].split(";")[0];
  }
}
