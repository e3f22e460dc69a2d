package dev.holdup.producer.jfr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.Inlining;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.PairedSpans;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JfrCollectorsTest {
  private static final Map<SpanKind, String> EVENT_NAMES =
      Map.of(
          SpanKind.GC_CYCLE, "jdk.GarbageCollection",
          SpanKind.GC_PHASE, "jdk.GCPhase(PauseLevel.|Concurrent.*|Parallel)",
          SpanKind.GC_STALL, "jdk.ZAllocationStall",
          SpanKind.COMPILATION, "jdk.Compilation",
          SpanKind.COMPILER_PHASE, "jdk.CompilerPhase");

  @ParameterizedTest
  @ValueSource(strings = {"G1", "Parallel", "Serial", "Z", "Shenandoah"})
  void aFreshRecordingAgreesWithTheJdksReader(String collector, @TempDir Path folder)
      throws Exception {
    String option = "-XX:+Use" + collector + "GC";
    assumeTrue(Recordings.jdkHas(option), "this JDK was built without " + collector);
    Recordings.record("collect", folder, option);
    List<RecordedEvent> recorded = RecordingFile.readAllEvents(folder.resolve("whole.jfr"));

    CollectingSink sink = Recordings.read(Files.readAllBytes(folder.resolve("whole.jfr")));

    assertThat(sink.damage).isEmpty();
    PairedSpans spans = new PairedSpans(sink.events);
    EVENT_NAMES.forEach(
        (kind, name) -> {
          List<RecordedEvent> expected = named(recorded, name);
          assertThat(spans.of(kind)).as("%s", kind).hasSameSizeAs(expected);
          assertThat(spans.totalNanos(kind))
              .as("%s", kind)
              .isCloseTo(
                  expected.stream().mapToLong(event -> event.getDuration().toNanos()).sum(),
                  within(2L * expected.size()));
        });
    assertPausesAddUp(spans, recorded);
    assertThat(spans.of(SpanKind.SAFEPOINT))
        .filteredOn(stop -> !stop.name().equals("unrecorded operation"))
        .hasSameSizeAs(
            named(recorded, "jdk.ExecuteVMOperation").stream()
                .filter(event -> event.getBoolean("safepoint"))
                .map(event -> event.getLong("safepointId"))
                .distinct()
                .toList());
    assertPausesLieInSafepointsForGc(sink.eventsOf(GcInterval.class));
    assertDecisionsPrecedeTheirCompilation(sink);
  }

  /** A collection during the recording's start can have its own event and none for its pauses. */
  private static void assertPausesAddUp(PairedSpans spans, List<RecordedEvent> recorded) {
    List<RecordedEvent> pauses = named(recorded, "jdk.GCPhasePause");
    List<RecordedEvent> bareCycles =
        named(recorded, "jdk.GarbageCollection").stream()
            .filter(
                cycle ->
                    pauses.stream()
                        .noneMatch(pause -> pause.getLong("gcId") == cycle.getLong("gcId")))
            .toList();
    long expectedNanos =
        pauses.stream().mapToLong(pause -> pause.getDuration().toNanos()).sum()
            + bareCycles.stream()
                .mapToLong(cycle -> cycle.getDuration("sumOfPauses").toNanos())
                .sum();

    assertThat(spans.of(SpanKind.GC_PAUSE))
        .hasSizeBetween(pauses.size(), pauses.size() + 4 * bareCycles.size());
    assertThat(spans.totalNanos(SpanKind.GC_PAUSE))
        .isCloseTo(expectedNanos, within(2L * pauses.size()));
  }

  private static void assertPausesLieInSafepointsForGc(List<GcInterval> intervals) {
    List<GcInterval> stops =
        intervals.stream().filter(gc -> gc.kind() == SpanKind.SAFEPOINT).toList();
    assertThat(intervals)
        .filteredOn(gc -> gc.kind() == SpanKind.GC_PAUSE && gc.cause().equals("System.gc()"))
        .isNotEmpty()
        .allMatch(
            pause ->
                stops.stream()
                    .anyMatch(
                        stop ->
                            stop.timeNanos() - stop.durationNanos() < pause.timeNanos()
                                && pause.timeNanos() <= stop.timeNanos()))
        .anyMatch(
            pause -> stops.stream().anyMatch(stop -> stop.collector().equals(pause.collector())));
  }

  private static void assertDecisionsPrecedeTheirCompilation(CollectingSink sink) {
    Set<Long> finished = new HashSet<>();
    assertThat(sink.eventsOf(Inlining.class)).isNotEmpty();
    for (TraceEvent event : sink.events) {
      if (event instanceof Compilation compilation) {
        finished.add(compilation.compileId());
      } else if (event instanceof Inlining inlining) {
        assertThat(finished.contains(inlining.compileId())).isFalse();
      }
    }
  }

  private static List<RecordedEvent> named(List<RecordedEvent> events, String pattern) {
    return events.stream()
        .filter(event -> event.getEventType().getName().matches(pattern))
        .toList();
  }
}
