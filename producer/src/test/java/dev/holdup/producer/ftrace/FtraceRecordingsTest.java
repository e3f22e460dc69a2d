package dev.holdup.producer.ftrace;

import static dev.holdup.producer.ftrace.Traces.read;
import static dev.holdup.producer.ftrace.Traces.shared;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.ExpectedTotals;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FtraceRecordingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "atrace-test", "compressed_atrace_data.txt", "decompressed_atrace_data.txt",
        "workqueue-locks-no-flags.txt", "workqueue-locks.txt", "workqueue-trace-cmd.txt"
      })
  void totalsMatchIndependentCounts(String name) throws IOException {
    CollectingSink sink = read(shared(name));

    ExpectedTotals.assertMatch("ftrace/" + name, sink);
    assertThat(sink.damage).isEmpty();
    assertThat(sink.counters).doesNotContainKey("skippedLines");
  }

  @ParameterizedTest
  @CsvSource({
    "disk_io_no_stacks.perf.data.dump, 4",
    "trace_failed_to_parse.txt, 11",
    "trace_legacy_systrace.html, 15"
  })
  void aTraceOfOtherEventsCountsThemAndSaysWhatToEnable(String name, long events)
      throws IOException {
    CollectingSink sink = read(shared(name));

    assertThat(sink.counters).isEqualTo(Map.of("ignoredEvents", events));
    assertThat(sink.blindSpots).singleElement().asString().contains("enable workqueue");
    assertThat(sink.damage).isEmpty();
  }

  @Test
  void perfSamplesWithCallGraphsAreNoDamage() throws IOException {
    byte[] file = shared("perf.data.txt");
    long samples = new String(file, UTF_8).lines().filter(l -> l.contains("cpu-clock:")).count();

    assertThat(read(file).counters).isEqualTo(Map.of("ignoredEvents", samples));
  }

  @Test
  void aSystracePageGivesItsWallClock() throws IOException {
    assertThat(read(shared("trace_systrace.html")).wallClockOffsetNanos)
        .isEqualTo(1448979311493_000_000L - 514769_086243_000L);
  }

  @Test
  void aWrappedBufferLosesTheDifferenceInItsHeader() throws IOException {
    CollectingSink sink = read(shared("workqueue-wrapped.txt"));

    assertThat(sink.eventsOf(Gap.class))
        .extracting(Gap::timeNanos, Gap::lostEvents)
        .containsExactly(tuple(1065_699595_000L, 2002L - 622), tuple(1065_870842_000L, 0L));
    assertThat(sink.blindSpots).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r\r\n"})
  void compressedDataSurvivesAdbLineEnds(String lineEnd) throws IOException {
    String file = new String(shared("compressed_atrace_data.txt"), ISO_8859_1);
    byte[] damaged =
        ("capturing trace... done\n" + file).replace("\n", lineEnd).getBytes(ISO_8859_1);

    assertThat(read(damaged).events).isEqualTo(read(shared("decompressed_atrace_data.txt")).events);
  }

  @Test
  void cutCompressedDataKeepsItsStart() throws IOException {
    byte[] whole = shared("compressed_atrace_data.txt");
    CollectingSink cut = read(Arrays.copyOf(whole, 5000));

    assertThat(cut.damage).singleElement().asString().contains("cut or damaged");
    assertThat(cut.events).isNotEmpty().isEqualTo(read(whole).events.subList(0, cut.events.size()));
  }

  @Test
  void utf16WithCrLfAndShellNoiseReadsTheSame() throws IOException {
    byte[] clean = shared("workqueue-locks.txt");
    String saved =
        ("$ adb shell atrace workq\nTRACE:\n" + new String(clean, UTF_8)).replace("\n", "\r\n");

    assertThat(read(saved.getBytes(UTF_16)).events).isEqualTo(read(clean).events);
  }

  @ParameterizedTest
  @ValueSource(strings = {"compressed_atrace_data.txt", "trace_systrace.html", "perf.data.txt"})
  void survivesMutations(String name) throws IOException {
    Mutations.assertSurvives(new FtraceFormat(), shared(name), ReadOptions.NONE, 100);
  }
}
