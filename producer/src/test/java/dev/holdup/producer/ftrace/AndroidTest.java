package dev.holdup.producer.ftrace;

import static dev.holdup.producer.ftrace.Traces.markers;
import static dev.holdup.producer.ftrace.Traces.read;
import static dev.holdup.producer.ftrace.Traces.spans;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.MarkerType;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class AndroidTest {
  private static final String CONTENTION =
      markers(
          """
          101 0 B|100|onClick
          101 1 B|100|monitor contention with owner pool (2) (102) at void a.Db.write(int, long)(Db.java:40) waiters=0 blocking from a.Row a.Db.read!()(Db.java:-2)
          101 2 B|100|Lock contention on a monitor lock (owner tid: 102)
          101 8 E
          101 9 E|100
          102 10 B|100|Lock contention on a monitor lock (owner tid: 101)
          102 13 E
          102 14 B|100|Lock contention on thread list lock (owner tid: 18446744073709551615)
          102 15 E
          101 20 E|100|misspelt
          """);
  private static final String COLLECTION =
      markers(
          """
          103 0 B|100|Background young concurrent copying GC
          103 1 B|100|FlipThreadRoots
          103 2 B|100|ThreadListFlip
          103 3 B|100|(Paused)FlipCallback
          103 4 E
          103 5 E
          103 6 E
          103 7 B|100|CopyingPhase
          103 8 B|100|Lock contention on Region lock (owner tid: 0)
          103 9 E
          103 10 B|100|ProcessMarkStack
          103 30 E
          103 31 E
          103 40 C|100|Heap size (KB)|2048
          103 50 E
          """);

  @Test
  void aMonitorWaitCountsOnceWithItsOwnerAndBothMethods() throws IOException {
    CollectingSink sink = read(CONTENTION);

    assertThat(spans(sink))
        .containsExactly(
            "MONITOR_ENTER ART monitor 8000", "MONITOR_ENTER ART monitor 3000",
            "NATIVE_LOCK ART thread list lock 1000", "CALL onClick 20000");
    assertThat(sink.eventsOf(WaitBegin.class))
        .extracting(WaitBegin::owner, WaitBegin::ownerStack, WaitBegin::stack)
        .containsExactly(
            tuple(
                new ThreadRef(100, 102, "pool (2)"),
                Stack.of("a.Db.write:40"),
                Stack.of("a.Db.read")),
            tuple(new ThreadRef(100, 101, "t101"), Stack.EMPTY, Stack.EMPTY),
            tuple(ThreadRef.NONE, Stack.EMPTY, Stack.EMPTY));
  }

  @Test
  void onlyTheFlipOfAConcurrentCollectionIsAPause() throws IOException {
    CollectingSink sink = read(COLLECTION);

    assertThat(sink.eventsOf(GcBegin.class))
        .allMatch(gc -> gc.collector().equals("young concurrent copying"))
        .allMatch(gc -> gc.cause().equals("Background"))
        .extracting(gc -> gc.kind() + " " + gc.name() + " " + gc.level() + " " + gc.mode())
        .containsExactly(
            "GC_CYCLE young concurrent copying 0 CONCURRENT",
            "GC_PHASE FlipThreadRoots 0 CONCURRENT",
            "GC_PAUSE ThreadListFlip 0 PAUSED",
            "GC_PHASE (Paused)FlipCallback 1 PAUSED",
            "GC_PHASE CopyingPhase 0 CONCURRENT",
            "GC_PHASE ProcessMarkStack 1 CONCURRENT");
    assertThat(spans(sink))
        .contains("GC_PAUSE ThreadListFlip 3000", "GC_CYCLE young concurrent copying 50000");
    assertThat(sink.eventsOf(HeapSize.class))
        .extracting(HeapSize::usedBytes)
        .containsExactly(2048 * 1024L);
  }

  @Test
  void aLongBlockingCollectionIsOnePauseOfThatLength() throws IOException {
    String trace =
        markers(
            """
            103 0 B|100|Explicit semispace GC
            103 1 B|100|Mutator threads suspended for ScopedPause
            103 799 E
            103 800 E
            """);

    assertThat(spans(read(trace)))
        .containsExactly(
            "GC_PHASE Mutator threads suspended for ScopedPause 798000",
            "GC_PAUSE semispace 800000",
            "GC_CYCLE semispace 800000");
  }

  @Test
  void waitingForMemoryIsAStallAndAnotherStopIsASafepoint() throws IOException {
    String trace =
        markers(
            """
            101 0 B|100|GC: Wait For Completion Alloc
            101 5 E
            101 6 B|100|Alloc concurrent copying GC
            101 9 E
            101 10 B|100|Mutator threads suspended for EnableDebugFeatures
            101 12 E
            """);

    assertThat(spans(read(trace)))
        .containsExactly(
            "GC_STALL GC: Wait For Completion Alloc 5000", "GC_STALL Alloc 3000",
            "GC_CYCLE concurrent copying 3000", "SAFEPOINT EnableDebugFeatures 2000");
  }

  @Test
  void asyncSlicesCrossThreadsAndOverlap() throws IOException {
    String trace =
        markers(
            """
            101 0 S|100|load|-1
            101 1 S|100|load|2
            101 1 G|100|net|fetch|7
            101 2 G|100|net|send|8
            102 3 F|100|load|-1
            102 9 F|100|load|2
            102 10 H|100|net|7
            102 20 H|100|net|send|8
            """);

    assertThat(spans(read(trace)))
        .containsExactly("CALL load 3000", "CALL load 8000", "CALL fetch 9000", "CALL send 18000");
  }

  @Test
  void countersInstantsAndFreeTextAreMarkers() throws IOException {
    String trace =
        markers(
            """
            101 0 C|100|queue|depth|-4|gfx
            101 1 I|100|tap
            101 2 N|100|input|swipe
            101 3 Entering phase 2
            """);

    assertThat(read(trace).eventsOf(Marker.class))
        .extracting(Marker::type, Marker::name, Marker::text, Marker::value)
        .containsExactly(
            tuple(MarkerType.COUNTER, "queue|depth", "", -4L),
            tuple(MarkerType.INSTANT, "tap", "", 0L),
            tuple(MarkerType.INSTANT, "swipe", "", 0L),
            tuple(MarkerType.INSTANT, "trace_marker", "Entering phase 2", 0L));
  }

  @Test
  void oldKernelsAndTraceCmdNameTheMarkerEventDifferently() throws IOException {
    String trace =
        """
        ui-5 [000] 1.000000: 0: B|5|Choreographer#doFrame 8812
        ui-5 [000] 1.000001: print:   tracing_mark_write: B|5|draw|n=1|cc
        ui-5 (5) [000] 1.000004: print:   0xffff00000819ff24s: E|5
        ui-5 [000] 1.000009: 0: E
        """;

    assertThat(spans(read(trace))).containsExactly("CALL draw 3", "CALL Choreographer#doFrame 9");
  }

  @Test
  void aPageIsReadOnlyInsideItsDataAndNamesThreadsFromItsProcessDump() throws IOException {
    String block = "  <script class=\"trace-data\" type=\"application/text\">\n%s  </script>\n";
    CollectingSink sink =
        read(
            "<!DOCTYPE html>\n<title>Android System Trace</title>\n"
                + COLLECTION
                + "x".repeat(3 << 20)
                + "\n"
                + block.formatted(
                    "PROCESS DUMP\nUSER  PID  TID CMD\nu0_a1  100  101 Render Thread\n")
                + block.formatted("# tracer: nop\n" + CONTENTION.replace("t101-", "<...>-"))
                + block.formatted("{\"traceEvents\": []}"));

    assertThat(spans(sink)).isEqualTo(spans(read(CONTENTION)));
    assertThat(sink.events.get(0).thread().name()).isEqualTo("Render Thread");
    assertThat(sink.counters).containsEntry("skippedDataBlocks", 1L);
    assertThat(sink.damage).isEmpty();
  }

  @Test
  void aLegacyPageHasItsLineEndsRemoved() throws IOException {
    String data = CONTENTION.strip().replace("\n", "\\n\\\n");
    String page = "<!DOCTYPE HTML>\n<script>\n  var linuxPerfData = \"\\\n" + data;

    assertThat(read(page + "\\n\";\n</script>\n").events).isEqualTo(read(CONTENTION).events);
    assertThat(read(page).damage).containsExactly("line 13: the page ends inside its trace data");
  }

  @Test
  void slicesThatNeverEndAreForgottenAtALimit() throws IOException {
    CollectingSink sink = read(markers("101 0 B|100|leak").repeat(140_000));

    assertThat(sink.counters).containsEntry("forgottenSlices", 131_072L);
  }

  @Test
  void survivesMutations() {
    Mutations.assertSurvives(
        new FtraceFormat(), (CONTENTION + COLLECTION).getBytes(UTF_8), ReadOptions.NONE, 500);
  }
}
