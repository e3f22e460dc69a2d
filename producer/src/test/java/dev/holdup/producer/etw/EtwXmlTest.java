package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class EtwXmlTest {
  private static final String ORDER = event("Shop", 1, 1, 10, "") + event("Shop", 2, 2, 35, "");
  private static final String ORDER_SPAN = "CALL Shop/task 1 25";

  @TempDir Path folder;

  @Test
  void aRealTracerptReportLoadsWithItsOffsetCorrected() throws IOException {
    CollectingSink sink = Samples.read(Samples.real("SampleTraceReport.xml"));

    assertThat(sink.damage).isEmpty();
    assertThat(sink.counters).containsExactly(Map.entry("ignoredEvents", 122L));
    // The header's StartTime, which is a FILETIME.
    assertThat(sink.covered.get(0)).isEqualTo((131531840917996065L - 116444736000000000L) * 100);
  }

  @Test
  void everyWayOfSavingGivesTheSameEvents() throws IOException {
    List<TraceEvent> clean = read(ORDER).events;
    String rooted =
        "<?xml version='1.0' encoding='UTF-16'?>\r\n<Events>\r\n"
            + ORDER.replace("><", ">\r\n\t<")
            + "</Events>";

    assertThat(Samples.spans(read(ORDER))).containsExactly(ORDER_SPAN);
    assertThat(read(rooted).events).isEqualTo(clean);
    assertThat(Samples.read(("\uFEFF" + rooted).getBytes(UTF_16LE)).events).isEqualTo(clean);
    assertThat(read("\uFEFFPS C:\\> wevtutil qe <x>\n" + ORDER + "PS C:\\>").events)
        .isEqualTo(clean);
    assertThat(read("<!-- " + event("Shop", 1, 1, 20, "") + " -->" + ORDER).events)
        .isEqualTo(clean);
  }

  @Test
  void eventsAcrossManyReadsAreAllFound() throws IOException {
    CollectingSink sink = read(ORDER.repeat(8000));

    assertThat(sink.events).hasSize(16_000);
    assertThat(sink.damage).isEmpty();
  }

  @Test
  void recordIdsOrderEventsOfOneInstantInAFileThatIsNewestFirst() throws IOException {
    String stop =
        event("Shop", 2, 2, 5, "")
            .replace("</System>", "<EventRecordID>8</EventRecordID></System>");
    String start =
        event("Shop", 1, 1, 5, "")
            .replace("</System>", "<EventRecordID>7</EventRecordID></System>");

    assertThat(Samples.spans(read(stop + start))).containsExactly("CALL Shop/task 1 0");
  }

  @Test
  void dotNetNeedsNoManifestWithNamedValuesLabelsOrHex() throws IOException {
    String runtime = "Microsoft-Windows-DotNETRuntime";
    CollectingSink sink =
        read(
            event(
                    runtime,
                    9,
                    10,
                    0,
                    "<EventData><Data Name='Reason'>SuspendForGC </Data></EventData>")
                + event(
                    runtime,
                    1,
                    1,
                    1,
                    "<UserData><GCStart_V1 xmlns='myNs'><Count>  12</Count><Reason>0x1</Reason><Depth>2</Depth><Type>0</Type></GCStart_V1></UserData>")
                + event(
                    runtime,
                    2,
                    2,
                    700,
                    "<ProcessingErrorData><ErrorCode>15003</ErrorCode><EventPayload>0C000000020000000800</EventPayload></ProcessingErrorData>")
                + event(runtime, 3, 132, 701, "<BinaryEventData>0800</BinaryEventData>"));

    assertThat(Samples.spans(sink))
        .containsExactly("GC_CYCLE gen2 699", "GC_PAUSE gen2 701", "SAFEPOINT SuspendForGC 701");
    assertThat(sink.eventsOf(GcInterval.class))
        .extracting(GcInterval::cause)
        .containsExactly("Induced");
  }

  @Test
  void aManifestDecodesHexAndNamesUnnamedValues() throws IOException {
    String xml =
        event("Shop", 10, 1, 0, "<BinaryEventData>6100000004000000</BinaryEventData>")
            + event("Shop", 10, 1, 1, "<EventData><Data>shop.exe</Data><Data>8</Data></EventData>");

    CollectingSink sink =
        CollectingSink.read(
            new EtwFormat(), xml.getBytes(UTF_8), Samples.options(Samples.shopManifest(folder)));

    assertThat(Samples.markers(sink)).containsExactly("Shop/Boot: Cores=4", "Shop/Boot: Cores=8");
  }

  @Test
  void renderedOpcodeNamesPairWithNoManifest() throws IOException {
    String names = "<RenderingInfo><Opcode>%s</Opcode><Task>Db</Task></RenderingInfo>";

    assertThat(
            Samples.spans(
                read(
                    event("Shop", 3, 10, 0, names.formatted("QueryBegin"))
                        + event("Shop", 4, 11, 6, names.formatted("QueryEnd")))))
        .containsExactly("CALL Shop/Db/Query 6");
  }

  @Test
  void lostEventsInTheHeaderAreAGap() throws IOException {
    String header =
        "<EventData><Data Name='EventsLost'>  42</Data><Data Name='BuffersLost'>0</Data></EventData>";

    assertThat(read(event("", 0, 0, 0, header) + ORDER).eventsOf(Gap.class))
        .extracting(Gap::lostEvents)
        .containsExactly(42L);
  }

  @Test
  void textInAConsolesCodePageCostsNoEvent() throws IOException {
    String xml =
        event(
            "Shop",
            9,
            0,
            0,
            "<EventData><Data Name='Text'>Größe &amp; <![CDATA[</Event>]]></Data></EventData>");

    assertThat(Samples.markers(Samples.read(xml.getBytes(ISO_8859_1))))
        .singleElement()
        .asString()
        .endsWith("e & </Event>");
  }

  @Test
  void anExternalEntityIsNotResolved() throws IOException {
    Path secret = Files.writeString(folder.resolve("local"), "classified");
    String doctype = "<!DOCTYPE Events [<!ENTITY x SYSTEM '" + secret.toUri() + "'>]>";

    CollectingSink sink =
        read(
            doctype
                + "<Events>"
                + event("Shop", 9, 0, 0, "<EventData><Data Name='a'>&x;</Data></EventData>")
                + ORDER);

    assertThat(sink.events + " " + sink.damage).doesNotContain("classified");
    assertThat(sink.damage)
        .singleElement()
        .asString()
        .startsWith("event 1: ")
        .containsIgnoringCase("entity");
  }

  static Stream<Arguments> badEvents() {
    return Stream.of(
        Arguments.of("limit of 32", event("Shop", 9, 0, 0, "<a>".repeat(10_000))),
        Arguments.of("limit of 1 MiB", event("Shop", 9, 0, 0, "x".repeat(5 << 20))),
        Arguments.of(
            "character", event("Shop", 9, 0, 0, "<EventData><Data>\u0001</Data></EventData>")),
        Arguments.of(
            "hexadecimal", event("Shop", 9, 0, 0, "<BinaryEventData>0G</BinaryEventData>")),
        Arguments.of("-rts", event("Shop", 9, 0, 0, "").replace("SystemTime", "RawTime")),
        Arguments.of("ISO 8601", event("Shop", 9, 0, 0, "").replace("2024-03", "2024-13")),
        Arguments.of("no end tag", event("Shop", 9, 0, 0, "").replace("</Event>", "")),
        Arguments.of("no start tag", event("Shop", 9, 0, 0, "").substring(3)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badEvents")
  void aBadEventIsNamedAndTheRestAreKept(String cause, String bad) throws IOException {
    CollectingSink sink =
        read(ORDER + bad + event("Shop", 1, 1, 40, "") + event("Shop", 2, 2, 65, ""));

    assertThat(sink.damage).singleElement().asString().startsWith("event 3: ").contains(cause);
    assertThat(Samples.spans(sink)).containsExactly(ORDER_SPAN, ORDER_SPAN);
  }

  @Test
  void mutatedXmlIsReadOrRefused() {
    String data =
        event("MozillaSpiderMonkey", 1001, 11, 3, "<BinaryEventData>610001000000</BinaryEventData>")
            + event("Shop", 9, 0, 4, "<EventData><Data Name='a'>1 &lt; 2</Data></EventData>");

    Mutations.assertSurvives(
        new EtwFormat(), (data + ORDER).getBytes(UTF_8), ReadOptions.NONE, 1500);
  }

  private static CollectingSink read(String xml) throws IOException {
    byte[] content = xml.getBytes(UTF_8);
    assertThat(
            new EtwFormat().recognises(new TraceInput("test", new ByteArrayInputStream(content))))
        .isTrue();
    return Samples.read(content);
  }

  /** One line as wevtutil writes it. */
  private static String event(String provider, int id, int opcode, int millis, String body) {
    return """
        <Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System>\
        <Provider Name='%s'/><EventID Qualifiers='0'>%d</EventID><Version>1</Version><Task>1</Task>\
        <Opcode>%d</Opcode><TimeCreated SystemTime='2024-03-01T10:00:00.%03d0000Z'/><Correlation/>\
        <Execution ProcessID='4' ThreadID='8'/></System>%s</Event>
        """
        .formatted(provider, id, opcode, millis, body);
  }
}
