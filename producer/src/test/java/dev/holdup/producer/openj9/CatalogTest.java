package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdup.avro.MarkerType;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.SharedTraces;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogTest {
  private static final String TDF =
      """
      // A comment
      executable=shop
      TraceEntry=Trc_post_Entry Overhead=1 Template="post"
       TraceEvent=Trc_indented Template="takes no id"
      TraceEvent=Trc_gone Obsolete Template="keeps its id"
      TraceEvent=Trc_values noEnv template="%d %u %zx 0x%08X %p %s|%-4s|%.*s %03.3u %.2f 100%% \\"q\\" %d" // remark
      TraceAssert=Assert_true NoEnv Assert="(P1)"
      """;

  @TempDir Path folder;

  @Test
  void argumentsAreFormattedByTheirTemplate() throws IOException {
    TrcWriter trace =
        new TrcWriter(ByteOrder.BIG_ENDIAN, 4)
            .hit(1, 1, "shop.2", -1, -1, 255L, 0xAB, 16L, "é", "a", "xyz".getBytes(UTF_8), 7, 1.5)
            .hit(2, 1, "shop.3", "a.c", 3, "x > 0");

    assertThat(read(trace, TDF).eventsOf(Marker.class))
        .extracting(Marker::type, Marker::name, Marker::text)
        .containsExactly(
            tuple(
                MarkerType.INSTANT,
                "Trc_values",
                "-1 4294967295 0xff 0x000000AB 0x10 é|a   |xyz 007 1.50 100% \\\"q\\\" ???"),
            tuple(MarkerType.ASSERTION, "Assert_true", "** ASSERTION FAILED ** at a.c:3: x > 0"));
  }

  @Test
  void anOldDatFileNumbersByPosition() throws IOException {
    Catalog catalog = load("5.0\nshop 2 1 1 N Trc_a \" >a\"\r\nshop 5 1 1 N Trc_b \"*<b %d\"\r\n");

    assertThat(catalog.find("shop", 1))
        .isEqualTo(new Declaration("Trc_b", PointType.EXCEPTIONAL_EXIT, "b %d"));
  }

  @Test
  void aBadCatalogueIsRefusedWithItsPlace() {
    assertThatThrownBy(() -> load(TDF + "Traceevent=Trc_x"))
        .hasMessageEndingWith("line 8: unknown tracepoint type Traceevent");
    assertThatThrownBy(() -> load("5.1\nshop.0 two")).hasMessageContaining("line 2: expected");
    assertThatThrownBy(() -> load("hello")).hasMessageContaining("declares no tracepoint");
    assertThatThrownBy(() -> Catalog.load(List.of(folder.resolve("none"))))
        .hasMessageEndingWith("no such file");
  }

  @Test
  void survivesMutations() {
    TrcWriter trace =
        new TrcWriter(ByteOrder.BIG_ENDIAN, 8)
            .hit(1, 1, "shop.2", "some bytes to take as arguments, of any type");
    for (String catalog :
        List.of(TDF, "5.1\nshop.2 0 1 1 N Trc_a \"  %hd %llu %c %9.0g %.*s\"\n")) {
      Mutations.assertSurvives(
          catalog.getBytes(UTF_8), 200, mutant -> read(trace, new String(mutant, UTF_8)));
    }
  }

  @Test
  void theJitSupportCatalogueHasItsKnownIdsAndEachTracepointGivesAnEvent() throws IOException {
    String tdf = codertvm();
    Catalog catalog = load(tdf);
    int count = (int) tdf.lines().filter(line -> line.startsWith("Trace")).count();
    TrcWriter trace = new TrcWriter(ByteOrder.LITTLE_ENDIAN, 8);
    for (int number = 0; number < count; number++) {
      trace.hit(number + 1, 1, "j9codertvm." + number);
    }

    CollectingSink sink = read(trace, tdf);

    // 90 and 96 as in a real formatter's output; one symbol is declared twice.
    assertThat(catalog.find("j9codertvm", 90).template()).isEqualTo("setUpForDLT");
    assertThat(catalog.find("j9codertvm", 96).template()).isEqualTo("calling frame is bytecoded");
    assertThat(catalog.find("j9codertvm", 79).symbol())
        .isEqualTo(catalog.find("j9codertvm", 114).symbol());
    assertThat(sink.events).hasSize(count).hasSizeGreaterThan(125);
    assertThat(sink.counters).doesNotContainKey("uncataloguedEvents");
    assertThat(sink.eventsOf(Marker.class))
        .filteredOn(marker -> marker.type() == MarkerType.ASSERTION)
        .hasSize(7);
  }

  @Test
  void exitsFindTheirEntryByPlaceOrBySymbol() throws IOException {
    TrcWriter trace = new TrcWriter(ByteOrder.LITTLE_ENDIAN, 8);
    int millis = 0;
    // 9 is named after another function, 101 is traced without its entry, and 114 was added later.
    for (int number : new int[] {1, 4, 6, 9, 71, 101, 114}) {
      trace.hit(++millis, 1, "j9codertvm(j9jit)." + number);
    }

    assertThat(TextTracesTest.spans(read(trace, codertvm())))
        .containsExactly(
            "CALL Trc_Decomp_jitCodeBreakpointAdded 1",
            "CALL Trc_Decomp_jitCodeBreakpointRemoved 1",
            "CALL Trc_Decomp_performDecompile 2");
  }

  /** OpenJ9's j9codertvm.tdf, from a copy of a web page that has lost its line breaks. */
  private static String codertvm() throws IOException {
    try (Stream<Path> nearby = Files.walk(SharedTraces.path(".."), 2)) {
      Optional<Path> copy =
          nearby.filter(file -> file.getFileName().toString().startsWith("002_")).findFirst();
      assumeTrue(copy.isPresent(), "no copy of j9codertvm.tdf beside the recordings");
      return Files.readString(copy.get())
          .replaceAll(" (?=//|Executable=|DATFileName=|Trace[\\w-]+=)", "\n");
    }
  }

  private Catalog load(String content) throws IOException {
    return Catalog.load(List.of(Files.writeString(folder.resolve("catalog"), content)));
  }

  private CollectingSink read(TrcWriter trace, String catalog) throws IOException {
    Path file = Files.writeString(folder.resolve("catalog"), catalog);
    return CollectingSink.read(
        new OpenJ9Format(),
        trace.toBytes(),
        new ReadOptions("", List.of(), List.of(), List.of(file)));
  }
}
