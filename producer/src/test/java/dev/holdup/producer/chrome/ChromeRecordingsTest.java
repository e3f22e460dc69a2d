package dev.holdup.producer.chrome;

import static dev.holdup.producer.chrome.Traces.read;
import static dev.holdup.producer.chrome.Traces.shared;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.ExpectedTotals;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.ReadOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChromeRecordingsTest {
  @ParameterizedTest
  @ValueSource(strings = {"big_trace.json", "node20-gc.json"})
  void totalsMatchIndependentCounts(String name) throws IOException {
    CollectingSink sink = read(shared(name));

    ExpectedTotals.assertMatch("chrome/" + name, sink);
    assertThat(sink.damage).isEmpty();
    assertThat(sink.events).extracting(TraceEvent::timeNanos).isSorted();
  }

  @Test
  void nodeCollectionsArePausesWithPhasesAndHeapSizes() throws IOException {
    CollectingSink sink = read(shared("node20-gc.json"));
    PairedSpans spans = new PairedSpans(sink.events);

    assertThat(spans.totalNanos(SpanKind.GC_PAUSE)).isEqualTo(spans.totalNanos(SpanKind.GC_CYCLE));
    assertThat(sink.eventsOf(HeapSize.class)).hasSize(2 * 24);
    assertThat(sink.counters).isEqualTo(Map.of("repeatedCollections", 2L * 24));
    assertThat(sink.eventsOf(GcBegin.class))
        .extracting(gc -> gc.collector() + " " + gc.name() + " " + gc.level() + " " + gc.mode())
        .contains(
            "V8 minor V8.GC_SCAVENGER_SCAVENGE 1 PAUSED",
            "V8 major V8.GC_MC_MARK_ROOTS 2 PAUSED",
            "V8 minor V8.GC_SCAVENGER_BACKGROUND_SCAVENGE_PARALLEL 1 WORKER",
            "V8 major V8.GC_MC_BACKGROUND_MARKING 0 CONCURRENT");
    assertThat(spans.of(SpanKind.GC_PAUSE))
        .allMatch(pause -> pause.thread().name().equals("JavaScriptMainThread"));
  }

  @Test
  void oldChromeCountsEachCollectionOnceThoughItsCopyIsOutside() throws IOException {
    PairedSpans spans = new PairedSpans(read(shared("v8_runtime_call_stats.json")).events);

    assertThat(spans.of(SpanKind.GC_PAUSE))
        .filteredOn(span -> span.name().equals("MinorGC"))
        .hasSize(7);
    assertThat(spans.of(SpanKind.GC_PAUSE)).hasSize(7 + 15);
  }

  @Test
  void unclosedSlicesGetNoEnd() throws IOException {
    CollectingSink sink = read(shared("main_thread_has_unclosed_slices.json"));

    assertThat(sink.eventsOf(Begin.class)).hasSize(1684);
    assertThat(new PairedSpans(sink.events).all()).hasSize(1680);
  }

  @Test
  void utf16BelowShellNoiseReadsTheSame() throws IOException {
    byte[] clean = shared("big_trace.json");
    String saved = "é> cat trace.json\r\n[1] 4711\r\n" + new String(clean, UTF_8) + "\r\né> ";
    CollectingSink sink = read(saved.getBytes(UTF_16));

    assertThat(sink.events).isEqualTo(read(clean).events);
    assertThat(sink.damage).isEmpty();
  }

  @Test
  void survivesMutations() throws IOException {
    byte[] start = Arrays.copyOf(shared("node20-gc.json"), 20_000);

    Mutations.assertSurvives(new ChromeFormat(), start, ReadOptions.NONE, 300);
  }
}
