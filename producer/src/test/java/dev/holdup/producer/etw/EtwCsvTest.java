package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EtwCsvTest {
  private static final String HEADER =
      "  Event Name, Type, Event ID, Version, Channel, Level, Opcode, Task, Keyword, PID, TID,"
          + " Processor Number, Instance ID, Parent Instance ID, Activity ID, Related Activity ID,"
          + " Clock-Time, Kernel(ms), User(ms), User Data\n";
  private static final String ORDER =
      row("Shop", "Start ", 1, 1, 10, "") + row("Shop", "Stop ", 2, 2, 35, ", 7");

  @Test
  void everyWayOfSavingGivesTheSameEvents() throws IOException {
    List<TraceEvent> clean = read(HEADER + ORDER).events;
    String crlf = (HEADER + ORDER).replace("\n", "\r\n");

    assertThat(Samples.spans(read(HEADER + ORDER))).containsExactly("CALL Shop/task 1 25");
    assertThat(read(crlf).events).isEqualTo(clean);
    assertThat(Samples.read(("\uFEFF" + crlf).getBytes(UTF_16LE)).events).isEqualTo(clean);
    CollectingSink noisy =
        read("\uFEFFC:\\Größe> type \"a.csv\n\n" + HEADER + ",,,\n" + HEADER + ORDER + "C:\\>");
    assertThat(noisy.events).isEqualTo(clean);
    assertThat(noisy.damage).isEmpty();
  }

  @Test
  void cellsMayBeQuotedWithTheirPaddingAndColumnsSwapped() throws IOException {
    String clean = HEADER + ORDER;
    String quoted = clean.replaceAll("[^,\n]+", "\"$0\"");
    String swapped = clean.replaceAll("(?m)^([^,]*),([^,]*),", "$2,$1,");

    assertThat(read(quoted).events).isEqualTo(read(clean).events);
    assertThat(read(swapped).events).isEqualTo(read(clean).events);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a, b", "two\nlines", "say \"hi\" twice", "say \"hi\"", "C:\\temp\\", ""})
  void aQuotedValueStaysOneValue(String text) throws IOException {
    String mark = row("MozillaSpiderMonkey", "CustomMark", 1022, 33, 0, ", \"" + text + "\"");

    for (String lineEnd : List.of("\n", "\r\n")) {
      CollectingSink sink = read((HEADER + mark + ORDER).replace("\n", lineEnd));

      assertThat(Samples.markers(sink)).containsExactly("CustomANSIString: " + text);
      assertThat(Samples.spans(sink)).hasSize(1);
    }
  }

  @Test
  void dotNetValuesAreFoundByPosition() throws IOException {
    String runtime = "Microsoft-Windows-DotNETRuntime";
    String rows =
        row(runtime, "Start ", 1, 1, 0, ", 3, 2, \"Induced \", \"BackgroundGC \", 8")
            + row(runtime, "Stop ", 2, 2, 80, ", 3, 2, 8");

    assertThat(Samples.spans(read(HEADER + rows))).containsExactly("GC_CYCLE background 80");
  }

  @Test
  void theTypeColumnPairsByNameAndUnnamedValuesAreNotPublished() throws IOException {
    CollectingSink sink =
        read(
            HEADER
                + row("Shop", "QueryBegin", 3, 10, 0, "")
                + row("Shop", "QueryEnd", 4, 11, 4, "")
                + row("Shop", "Info ", 9, 0, 5, ", \"x.exe -p 1\""));

    assertThat(Samples.spans(sink)).containsExactly("CALL Shop/Query 4");
    assertThat(Samples.markers(sink)).containsExactly("Shop/event 9: ");
  }

  @Test
  void theKernelsEventsAreNoCallsAndItsHeaderTellsOfLoss() throws IOException {
    String header =
        row("EventTrace", "Header", 0, 0, 0, ", 0".repeat(11) + ", 9" + ", 0".repeat(10));

    CollectingSink sink =
        read(
            HEADER
                + header
                + row("Thread", "Start", 0, 1, 1, "")
                + row("Thread", "End", 0, 2, 2, ""));

    assertThat(sink.events)
        .singleElement()
        .isInstanceOfSatisfying(Gap.class, gap -> assertThat(gap.lostEvents()).isEqualTo(9));
  }

  @Test
  void timesThatASpreadsheetRoundedAreRefused() {
    assertThatThrownBy(() -> read(HEADER + ORDER.replaceAll("133\\d{15}", "1.33E+17")))
        .isInstanceOf(TraceException.class)
        .hasMessageContainingAll("line 2", "1.33E+17", "spreadsheet");
  }

  @Test
  void aCutOrEndlessRowIsNamedAndTheOthersAreKept() throws IOException {
    for (String bad : List.of(ORDER.substring(0, 40), "x".repeat(3 << 20))) {
      CollectingSink sink = read(HEADER + bad + "\n" + ORDER);

      assertThat(Samples.spans(sink)).hasSize(1);
      assertThat(sink.damage).singleElement().asString().startsWith("line 2: ");
    }
  }

  @Test
  void aQuoteThatIsNeverClosedSwallowsNoEvent() throws IOException {
    assertThat(Samples.spans(read(HEADER + row("Shop", "Info", 9, 0, 0, ", \"open") + ORDER)))
        .hasSize(1);
  }

  @Test
  void mutatedCsvIsReadOrRefused() {
    String rows = ORDER + row("MozillaSpiderMonkey", "ExecuteStart", 1001, 11, 3, ", \"a.js\", 1");

    Mutations.assertSurvives(
        new EtwFormat(), (HEADER + rows).getBytes(UTF_8), ReadOptions.NONE, 1000);
  }

  private static CollectingSink read(String csv) throws IOException {
    return Samples.read(csv.getBytes(UTF_8));
  }

  private static String row(
      String provider, String type, int id, int opcode, int millis, String fields) {
    return "%s, %s, %d, 1, 0, 4, %d, %d, 0x0, 0x00000004, 0x00000008, 2, , , {00000000-0000-0000-0000-000000000000}, , %d, 0, 0%s\n"
        .formatted(
            provider,
            type,
            id,
            opcode,
            Math.min(id, 1),
            EtlFile.START_FILETIME + millis * 10_000L,
            fields);
  }
}
