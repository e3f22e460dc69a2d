package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.CodeCacheState;
import dev.holdup.avro.CompilationResult;
import dev.holdup.avro.MarkerType;
import dev.holdup.avro.Outcome;
import dev.holdup.event.TraceEvent.CodeCache;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.CompilationFailure;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TextTracesTest {
  private static final String PRINTED =
      """
      JVMTRC001I some notice
      23:59:59.900*0x2118200              mt.0        > shop/Orders.post(I)V bytecode method, this = 0xfff90558
      23:59:59.950 0x2118200              mt.3         > shop/Ledger.add()V bytecode static method
      12:00:00.000 INFO the application's own log
      00:00:00.010*0x2119000            j9vm.258      > objectMonitorEnterBlocking
      23:59:59.999*0x2118200              mt.25     *  < shop/Ledger.add()V bytecode static method
      [err] 00:00:00.100 0x2118200              mt.7        < shop/Orders.post(I)V compiled method
      00:00:00.310*0x2119000            j9vm.265      < objectMonitorEnterBlocking 00000000FFF90558
      00:00:00.400 0x2119000j9codertvm(j9jit).96       - <calling frame is bytecoded
      00:00:00.500 0x2119000    j9vm.225    *   ** ASSERTION FAILED ** at jnimisc.cpp:38: ((0))
      """;

  private final OpenJ9Format format = new OpenJ9Format();

  @Test
  void printedOutputPairsMethodsAndMonitorsAcrossMidnight() throws IOException {
    CollectingSink sink = read(PRINTED);

    assertThat(spans(sink))
        .containsExactly(
            "CALL shop.Ledger.add 49",
            "CALL shop.Orders.post 200",
            "MONITOR_ENTER object monitor 300");
    assertThat(sink.eventsOf(End.class).get(0).outcome()).isEqualTo(Outcome.EXCEPTION);
    assertThat(sink.eventsOf(Marker.class))
        .extracting(Marker::type, Marker::name, Marker::text)
        .containsExactly(
            tuple(MarkerType.INSTANT, "j9codertvm.96", "<calling frame is bytecoded"),
            tuple(
                MarkerType.ASSERTION,
                "j9vm.225",
                "** ASSERTION FAILED ** at jnimisc.cpp:38: ((0))"));
    assertThat(sink.counters).containsOnly(Map.entry("skippedLines", 2L));
  }

  @Test
  void utf16WithCarriageReturnsReadsTheSame() throws IOException {
    byte[] saved = PRINTED.replace("\n", "\r\n").getBytes(StandardCharsets.UTF_16);

    assertThat(format.recognises(new TraceInput("", new ByteArrayInputStream(saved)))).isTrue();
    assertThat(CollectingSink.read(format, saved, ReadOptions.NONE).events)
        .isEqualTo(read(PRINTED).events);
  }

  @Test
  void aLongCollectionIsOnePauseInsideOneSafepointWhicheverCopiesSurvive() throws IOException {
    CollectingSink sink =
        read(
            """
            10:00:00.000000000 *0x10 j9vm.371 Exit <Exclusive VM Access acquired.
            10:00:00.001000000  0x10 j9mm.131 Event SystemGC start: newspace=1/10 oldspace=2/20 loa=0/0
            10:00:00.002000000  0x10 j9mm.474 Event GlobalGC start: globalcount=1
            10:00:00.009000000 *0x00 j9mm.474 Event GlobalGC start: globalcount=1
            10:00:00.010000000  0x00 j9mm.54 Event Mark start
            10:00:00.020000000 *0x10 j9vm.371 Exit <Exclusive VM Access acquired.
            10:00:00.030000000  0x10 j9vm.372 Entry >Releasing exclusive VM Access
            10:00:01.010000000  0x10 j9mm.55 Event Mark end
            10:00:01.010005000 *0x00 j9mm.55 Event Mark end
            10:00:01.502000000  0x00 j9mm.475 Event GlobalGC end: workstackoverflow=0
            10:00:01.503000000 *0x10 j9mm.51 Event SystemGC end: newspace=9/10 oldspace=15/20 loa=0/0
            10:00:01.504000000  0x10 j9vm.372 Entry >Releasing exclusive VM Access
            """);

    assertThat(spans(sink))
        .containsExactly(
            "GC_PHASE Mark 1000",
            "GC_PAUSE GlobalGC 1500",
            "GC_CYCLE GlobalGC 1500",
            "GC_PHASE SystemGC 1502",
            "SAFEPOINT exclusive VM access 1504");
    assertThat(sink.eventsOf(GcBegin.class))
        .extracting(GcBegin::name, GcBegin::collector, GcBegin::cause, GcBegin::level)
        .contains(tuple("Mark", "GlobalGC", "SystemGC", 1));
    assertThat(sink.eventsOf(HeapSize.class))
        .extracting(HeapSize::usedBytes, HeapSize::committedBytes)
        .containsExactly(tuple(6L, 30L));
    assertThat(sink.counters).containsEntry("duplicateGcEvents", 2L);
  }

  @Test
  void anExitWhoseEntryWasNotTracedClosesNothing() throws IOException {
    CollectingSink sink =
        read(
            """
            10:00:00.000000000 *0x10 j9codertvm(j9jit).90 Entry >setUpForDLT
            10:00:00.001000000  0x10 j9codertvm(j9jit).101 Exit <j9ThunkLookupNameAndSig - not found
            10:00:00.002000000  0x10 j9vm.50 Entry >Attempt to change stack size
            10:00:00.003000000  0x10 j9vm.63 Exit <Done growing stack
            10:00:00.009000000  0x10 j9codertvm(j9jit).93 Exit  *<setUpForDLT failed
            """);

    assertThat(spans(sink)).containsExactly("CALL j9vm.50 1", "CALL j9codertvm.90 setUpForDLT 9");
  }

  @Test
  void compilationsCarryTheirMethodLevelAndResult() throws IOException {
    CollectingSink sink =
        read(
            """
            10:00:00.000 0x10 j9jit.44 - + (profiled very-hot) a/B.c(I)V @ 00001000-00001100/0-0 time=2500us
            10:00:01.000 0x10 j9jit.2 -  (warm) Compiling a/B.d()V
            10:00:01.007 0x10 j9jit.5 - JIT: translating a/B.d()V -- FAILED rtn=-1
            10:00:01.008 0x10 j9jit.1 - <WARNING: JIT CACHES FULL>
            """);

    assertThat(sink.eventsOf(Compilation.class))
        .extracting(
            Compilation::method,
            Compilation::tier,
            Compilation::result,
            Compilation::durationNanos,
            Compilation::codeBytes)
        .containsExactly(
            tuple("a.B.c", 4, CompilationResult.SUCCEEDED, 2_500_000L, 256L),
            tuple("a.B.d", 2, CompilationResult.FAILED, 7_000_000L, 0L));
    assertThat(sink.eventsOf(CompilationFailure.class))
        .extracting(CompilationFailure::compileId)
        .containsExactly(sink.eventsOf(Compilation.class).get(1).compileId());
    assertThat(sink.eventsOf(CodeCache.class))
        .extracting(CodeCache::state)
        .containsExactly(CodeCacheState.FULL);
  }

  @Test
  void aJavacoresHistoryCrossesMidnightBackwards() throws IOException {
    CollectingSink sink =
        read(
            """
            1TIDATETIMEUTC Date: 2026/08/10 at 00:00:05:678 (UTC)
            1TIDATETIME    Date: 2026/08/10 at 13:00:05:678
            1STGCHTYPE     GC History
            3STHSTTYPE     00:00:00:300000000 GMT j9mm.560 -   LocalGC end: rememberedsetoverflow=0
            3STHSTTYPE     23:59:59:900000000 GMT j9mm.64 -   LocalGC start: globalcount=1
            """);

    assertThat(spans(sink)).containsExactly("GC_PAUSE LocalGC 400", "GC_CYCLE LocalGC 400");
    assertThat(Instant.EPOCH.plusNanos(sink.events.get(0).timeNanos()))
        .isEqualTo("2026-08-09T23:59:59.900Z");
  }

  @Test
  void threadsAreNamedWhenTheyStartAndPropertiesStayPrivate() throws IOException {
    CollectingSink sink =
        read(
            """
            10:00:00.000 0x10 j9trc.5 - Thread started VMthread = 0000000000000010, name = worker, nativeID = 00007F00
            10:00:00.001 0x10 j9vm.900 - addSystemProperty db.password=hunter2
            """);

    assertThat(sink.eventsOf(Marker.class))
        .extracting(marker -> marker.thread().name(), Marker::text)
        .containsExactly(tuple("worker", ""));
    assertThat(sink.counters).containsEntry("withheldTexts", 1L);
  }

  @Test
  void aGarbledLineIsReportedAndTextWithoutTracepointsIsRefused() throws IOException {
    String heading = "Trace Summary\nTrace Formatted Data\n";

    assertThat(
            read(heading + "10:00:00.000000000 *0x10 j9mm.54 Event Mark start\n10:00:00.1").damage)
        .containsExactly("line 4: a tracepoint line is cut short or garbled");
    assertThatThrownBy(() -> read(heading + "1596509982016402 *0x10 j9mm.54 Event Mark start"))
        .isInstanceOf(TraceException.class)
        .hasMessageContaining("-format_time=no");
  }

  @Test
  void survivesMutations() {
    Mutations.assertSurvives(format, PRINTED.getBytes(UTF_8), ReadOptions.NONE, 300);
  }

  /** Kind, name and milliseconds. */
  static List<String> spans(CollectingSink sink) {
    return new PairedSpans(sink.events)
        .all().stream()
            .map(span -> span.kind() + " " + span.name() + " " + span.durationNanos() / 1_000_000)
            .toList();
  }

  private CollectingSink read(String text) throws IOException {
    return CollectingSink.read(format, text.getBytes(UTF_8), ReadOptions.NONE);
  }
}
