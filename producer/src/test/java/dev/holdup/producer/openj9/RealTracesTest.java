package dev.holdup.producer.openj9;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.ExpectedTotals;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.SharedTraces;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Against recordings of real JVMs, and what the official formatter made of them. */
class RealTracesTest {
  private static final String JAVA_8 = "Snap.20200804.025944.3576.0006.trc";
  private static final String JAVA_21 = "Snap.20250630.191716.5002.0007.trc";
  private static final String JAVACORE = "javacore.20200804.025944.3576.0004.history.txt";

  private final OpenJ9Format format = new OpenJ9Format();

  @Test
  void everyExpectedRowMatches() throws IOException {
    for (String file : List.of(JAVA_8, JAVA_8 + ".fmt")) {
      ExpectedTotals.assertMatch("openj9/" + file, read(file, ReadOptions.NONE));
    }
  }

  @Test
  void theBinaryGivesTheSpansOfItsTextForBuiltInPairs() throws IOException {
    Predicate<PairedSpans.Paired> builtIn =
        span -> span.kind() != SpanKind.CALL || span.name().contains("exclusive VM");

    List<String> binary = spans(read(JAVA_8, ReadOptions.NONE), builtIn);

    assertThat(binary)
        .hasSizeGreaterThan(400)
        .isEqualTo(spans(read(JAVA_8 + ".fmt", ReadOptions.NONE), builtIn));
  }

  @Test
  void theBinaryGivesTheSpansAndTextsOfItsTextForCataloguedComponents() throws IOException {
    CollectingSink binary = read(JAVA_8, catalogs());
    CollectingSink text = read(JAVA_8 + ".fmt", catalogs());
    Predicate<PairedSpans.Paired> catalogued = span -> span.name().startsWith("Trc_");

    assertThat(spans(binary, catalogued))
        .hasSizeGreaterThan(1000)
        .isEqualTo(spans(text, catalogued));
    assertThat(texts(binary)).hasSizeGreaterThan(500).isEqualTo(texts(text));
  }

  @Test
  void textAlonePairsAsTheCatalogueDoes() throws IOException {
    Function<CollectingSink, List<String>> unnamed =
        sink ->
            new PairedSpans(sink.events)
                .all().stream().map(span -> span.endNanos() + " " + span.durationNanos()).toList();

    assertThat(unnamed.apply(read(JAVA_8 + ".fmt", ReadOptions.NONE)))
        .isEqualTo(unnamed.apply(read(JAVA_8 + ".fmt", catalogs())));
  }

  @Test
  void aNanosecondClockGivesTheFormattersTimesOnTheRightDay() throws IOException {
    CollectingSink binary = read(JAVA_21, ReadOptions.NONE);
    List<TraceEvent> text = read(JAVA_21 + ".fmt", ReadOptions.NONE).events;
    long midnightNanos =
        TimeUnit.SECONDS.toNanos(Instant.parse("2025-06-30T00:00:00Z").getEpochSecond());

    assertThat(binary.wallClockOffsetNanos).isZero();
    assertThat(binary.events).hasSize(7).hasSameSizeAs(text);
    for (int i = 0; i < text.size(); i++) {
      assertThat(binary.events.get(i).thread()).isEqualTo(text.get(i).thread());
      assertThat(binary.events.get(i).timeNanos() - midnightNanos)
          .isCloseTo(text.get(i).timeNanos(), within(1_000_000L));
    }
  }

  @Test
  void eachCollectionCountsOnceAndTheLongOneKeepsItsLength() throws IOException {
    PairedSpans spans = new PairedSpans(read(JAVA_8, ReadOptions.NONE).events);

    // Each start has a number of its own, which its copy repeats.
    long scavenges =
        Files.readAllLines(path(JAVA_8 + ".fmt")).stream()
            .filter(line -> line.contains("LocalGC start"))
            .map(line -> line.substring(line.indexOf("LocalGC")))
            .distinct()
            .count();
    assertThat(spans.of(SpanKind.GC_PAUSE))
        .filteredOn(span -> span.name().equals("LocalGC"))
        .hasSize((int) scavenges);
    assertThat(spans.of(SpanKind.GC_CYCLE)).hasSameSizeAs(spans.of(SpanKind.GC_PAUSE));
    // From 02:59:41.544487 to 02:59:42.014771.
    assertThat(spans.of(SpanKind.GC_PAUSE))
        .extracting(PairedSpans.Paired::durationNanos)
        .contains(470_284_000L);
    assertThat(spans.of(SpanKind.COMPILATION)).hasSizeGreaterThan(40);
  }

  @Test
  void aJavacoresHistoryIsDatedAndPutInOrder() throws IOException {
    CollectingSink sink = read(JAVACORE, ReadOptions.NONE);

    List<PairedSpans.Paired> pauses = new PairedSpans(sink.events).of(SpanKind.GC_PAUSE);
    PairedSpans.Paired last = pauses.get(pauses.size() - 1);
    assertThat(Instant.EPOCH.plusNanos(last.endNanos())).isEqualTo("2020-08-04T02:59:42.170638Z");
    assertThat(last.durationNanos()).isEqualTo(170_638_000 - 35_361_000);
    // The thread's history has an end at 41.750627, of a collection that really ended at 41.175461.
    assertThat(pauses)
        .extracting(PairedSpans.Paired::durationNanos)
        .contains(1_014_778_000L - 544_494_000);
    assertThat(sink.wallClockOffsetNanos).isZero();
    assertThat(sink.eventsOf(Begin.class))
        .isNotEmpty()
        .allMatch(begin -> begin.thread().threadId() == 0x367DF00);
  }

  @Test
  void startUpOptionsAreNeverPublished() throws IOException {
    for (String file : List.of(JAVA_8, JAVA_8 + ".fmt")) {
      CollectingSink sink = read(file, catalogs());

      assertThat(sink.settings).containsOnlyKeys("vm");
      assertThat(sink.settings + " " + sink.events)
          .contains("JRE 1.8.0")
          .doesNotContain("-Xmx256m");
    }
  }

  @Test
  void theGcTableAgreesWithTheCatalogue() throws IOException {
    Catalog catalog = Catalog.load(catalogs().catalogs());
    for (GcSpan span : GcSpan.values()) {
      for (String begin : span.begins.split(" ")) {
        String symbol = catalog.find("j9mm", Integer.parseInt(begin)).symbol();
        assertThat(symbol).contains("Start");
        // 740 is newer than this catalogue.
        for (String end : span.ends.replace(" 740", "").split(" ")) {
          assertThat(catalog.find("j9mm", Integer.parseInt(end)).symbol())
              .startsWith(symbol.replaceFirst("Start.*", "End"));
        }
      }
    }
  }

  @Test
  void survivesMutations() throws IOException {
    for (String file : List.of(JAVA_21, JAVA_21 + ".fmt", JAVACORE)) {
      Mutations.assertSurvives(format, Files.readAllBytes(path(file)), ReadOptions.NONE, 100);
    }
    Mutations.assertSurvives(format, Files.readAllBytes(path(JAVA_8)), catalogs(), 15);
  }

  private static List<String> spans(CollectingSink sink, Predicate<PairedSpans.Paired> wanted) {
    return new PairedSpans(sink.events)
        .all().stream()
            .filter(wanted)
            .map(
                span ->
                    span.kind()
                        + " "
                        + span.name()
                        + " "
                        + span.thread()
                        + " "
                        + span.durationNanos())
            .sorted()
            .toList();
  }

  private static List<String> texts(CollectingSink sink) {
    return sink.eventsOf(Marker.class).stream()
        .filter(marker -> marker.name().startsWith("Trc_"))
        .map(marker -> marker.name() + " " + marker.text())
        .sorted()
        .distinct()
        .toList();
  }

  private static ReadOptions catalogs() {
    return new ReadOptions(
        "", List.of(), List.of(), List.of(path("J9TraceFormat.dat"), path("OMRTraceFormat.dat")));
  }

  private static Path path(String file) {
    return SharedTraces.path("openj9/" + file);
  }

  private CollectingSink read(String file, ReadOptions options) throws IOException {
    byte[] content = Files.readAllBytes(path(file));
    assertThat(format.recognises(new TraceInput(file, new ByteArrayInputStream(content)))).isTrue();
    CollectingSink sink = CollectingSink.read(format, content, options);
    assertThat(sink.damage).isEmpty();
    return sink;
  }
}
