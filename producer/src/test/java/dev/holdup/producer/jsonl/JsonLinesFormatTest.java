package dev.holdup.producer.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.avro.ThreadChangeType;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.LockRelease;
import dev.holdup.event.TraceEvent.ThreadChange;
import dev.holdup.event.TraceEvent.Unpark;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonLinesFormatTest {
  private static final String CONVOY =
      """
      {"event":"thread_start","timestamp":0,"thread_id":1,"name":"exporter"}
      {"event":"monitor_inflate","timestamp":5,"thread_id":2,"objmonitor_id":7,"class":"shop.Ledger"}
      {"event":"monitor_contended_enter","timestamp":10,"thread_id":2,"objmonitor_id":7,"stack":["shop.Orders.post"]}
      {"event":"monitor_contended_exited","timestamp":90,"thread_id":1,"objmonitor_id":7,"stack":["shop.Export.run"]}
      {"event":"monitor_contended_entered","timestamp":95,"thread_id":2,"objmonitor_id":7}
      {"event":"thread_park_begin","timestamp":100,"thread_id":2,"class":"java.util.concurrent.Semaphore$NonfairSync"}
      {"event":"thread_unpark","timestamp":150,"thread_id":1,"target_thread_id":2}
      {"event":"thread_park_end","timestamp":160,"thread_id":2,"return_code":"park_normal"}
      """;

  private static final String BY_ID =
      """
      {"event":"thread_park_begin","timestamp":1,"thread_id":1,"class_id":4,"stack_id":9,"timeout":500,"object_id":3}
      {"event":"identical_stacks_metadata","timestamp":1,"stack_id":9,"identical_stack_id":8}
      {"event":"stack_metadata_extended","timestamp":1,"stack_id":8,"frames":[{"symbol_id":6},{"method_bci":2,"method_id":5},[5,7],5,"x.Y.z"]}
      {"event":"native_symbol_metadata","symbol_id":6,"name":"pthread_cond_wait"}
      {"event":"method_metadata","timestamp":1,"method_id":5,"class_id":4,"name":"post"}
      {"event":"class_metadata","timestamp":1,"class_id":4,"classloader_id":2,"name":"shop/Ledger"}
      """;

  private final JsonLinesFormat format = new JsonLinesFormat();

  @Test
  void aConvoyNamesTheLockTheWaiterAndTheOwner() throws IOException {
    CollectingSink sink = read(CONVOY);

    assertThat(new PairedSpans(sink.events).all())
        .extracting(span -> tuple(span.kind(), span.name(), span.durationNanos()))
        .containsExactly(
            tuple(SpanKind.MONITOR_ENTER, "shop.Ledger", 85L),
            tuple(SpanKind.PARK, "java.util.concurrent.Semaphore$NonfairSync", 60L));
    ThreadRef exporter = new ThreadRef(0, 1, "exporter");
    long lockId = sink.eventsOf(WaitBegin.class).get(0).lockId();
    assertThat(lockId).isNotZero();
    assertThat(sink.events)
        .contains(
            new LockRelease(90, exporter, lockId, Stack.of("shop.Export.run")),
            new Unpark(150, exporter, new ThreadRef(0, 2, ""), Stack.EMPTY));
    assertThat(sink.wallClockOffsetNanos).isNull();
    assertThat(sink.damage).isEmpty();
  }

  @Test
  void orderAndEncodingOfTheLinesChangeNothing() throws IOException {
    List<String> lines = new ArrayList<>(CONVOY.lines().toList());
    Collections.shuffle(lines, new Random(1));
    byte[] saved =
        ("\uFEFF$ cat trace\r\n\r\n" + String.join("\r\n", lines))
            .getBytes(StandardCharsets.UTF_16LE);

    CollectingSink sink = CollectingSink.read(format, saved, ReadOptions.NONE);

    assertThat(recognises(saved)).isTrue();
    assertThat(sink.events).isEqualTo(read(CONVOY).events);
    assertThat(sink.damage).isEmpty();
    assertThat(sink.counters).containsEntry("skippedLines", 1L);
  }

  @Test
  void aFollowedInputIsPublishedBeforeItEnds() throws IOException {
    CollectingSink sink = new CollectingSink();
    List<TraceEvent> beforeTheEnd = new ArrayList<>();
    InputStream pause =
        new InputStream() {
          @Override
          public int read() {
            beforeTheEnd.clear();
            beforeTheEnd.addAll(sink.events);
            return -1;
          }

          @Override
          public int read(byte[] buffer, int offset, int length) {
            return read();
          }
        };
    InputStream pipe =
        new SequenceInputStream(new ByteArrayInputStream(CONVOY.getBytes(UTF_8)), pause);

    format.read(new TraceInput("pipe", pipe, true), ReadOptions.NONE, sink);

    assertThat(beforeTheEnd).isEqualTo(read(CONVOY).events);
  }

  @Test
  void numbersMayHaveAPointOrQuotes() throws IOException {
    for (String form : List.of(":$1.0", ":\"$1\"")) {
      assertThat(read(CONVOY.replaceAll(":(\\d+)", form)).events).isEqualTo(read(CONVOY).events);
    }
  }

  @Test
  void seqNumBreaksTies() throws IOException {
    CollectingSink sink =
        read(
            """
            {"event":"end","timestamp":5,"seq_num":2,"name":"a"}
            {"event":"begin","timestamp":5,"seq_num":1,"name":"a"}
            """);

    assertThat(new PairedSpans(sink.events).all()).hasSize(1);
  }

  @Test
  void everyEventOfTheVocabularyGivesAnEvent() throws IOException {
    assertThat(EventType.values()).hasSize(33 + 2);
    for (EventType type : EventType.values()) {
      CollectingSink sink =
          read(
              """
              {"event":"%s","timestamp":1,"thread_id":1,"target_thread_id":2,"objmonitor_id":3,\
              "class_id":4,"classloader_id":5,"method_id":6,"symbol_id":7,"stack_id":8,\
              "identical_stack_id":9,"stack":[],"name":"n","unheard_of":{"a":[1]}}
              """
                  .formatted(type.label));

      assertThat(sink.events).as(type.label).isNotEmpty();
      assertThat(sink.damage).isEmpty();
    }
  }

  @Test
  void idsResolveThroughMetadata() throws IOException {
    CollectingSink sink = read(BY_ID);

    WaitBegin park = sink.eventsOf(WaitBegin.class).get(0);
    String post = "shop.Ledger.post";
    assertThat(park.name()).isEqualTo("shop.Ledger");
    assertThat(park.stack().frames())
        .containsExactly("pthread_cond_wait", post, post, post, "x.Y.z");
    assertThat(park.timeoutNanos()).isEqualTo(500);
    assertThat(park.lockId()).isNotZero();
    assertThat(sink.counters).containsOnlyKeys("untimedDefinitions");
  }

  @ParameterizedTest
  @CsvSource({"class_loader_unload,0,''", "metadata_reset,0,''", "metadata_reset,1,shop.Ledger"})
  void unloadAndResetRetireIdsOfTheirOwnProcess(String event, int pid, String expected)
      throws IOException {
    CollectingSink sink =
        read(
            BY_ID
                + """
                {"event":"%s","timestamp":2,"classloader_id":2,"pid":%d}
                {"event":"thread_park_begin","timestamp":3,"thread_id":2,"class_id":4}
                """
                    .formatted(event, pid));

    assertThat(sink.eventsOf(WaitBegin.class).get(1).name()).isEqualTo(expected);
    assertThat(sink.counters.containsKey("unresolvedIds")).isEqualTo(expected.isEmpty());
  }

  @Test
  void aDeflatedMonitorLosesItsClassAndNativeMonitorsHaveIdsOfTheirOwn() throws IOException {
    CollectingSink sink =
        read(
            """
            {"event":"monitor_inflate","timestamp":1,"objmonitor_id":7,"class":"A"}
            {"event":"native_monitor_info","timestamp":1,"native_monitor_id":7,"name":"Heap_lock"}
            {"event":"monitor_deflate","timestamp":2,"objmonitor_id":7}
            {"event":"monitor_contended_enter","timestamp":3,"thread_id":1,"objmonitor_id":7,"wait":"enter_after_wait_notify","owner_thread_id":4}
            {"event":"native_monitor_contended_lock","timestamp":4,"thread_id":2,"native_monitor_id":7}
            """);

    assertThat(sink.eventsOf(WaitBegin.class))
        .extracting(wait -> tuple(wait.kind(), wait.name(), wait.reason(), wait.owner().threadId()))
        .containsExactly(
            tuple(SpanKind.MONITOR_ENTER, "monitor", EnterReason.AFTER_WAIT_NOTIFY, 4L),
            tuple(SpanKind.NATIVE_LOCK, "Heap_lock", EnterReason.NO_WAIT, -1L));
    assertThat(sink.eventsOf(WaitBegin.class))
        .extracting(WaitBegin::lockId)
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          thread_park_end; "return_code":"park_interrupted_slow"; PARK_INTERRUPTED_SLOW
          thread_park_end; "park_return_code":"timedout"; PARK_TIMEDOUT
          thread_park_end; "return_code":4; PARK_NO_WAIT_TIME
          thread_park_end; "return_code":"park_unknown"; UNKNOWN
          monitor_contended_entered; "flags":"entered_flags_none"; ENTERED_SPINNING
          monitor_contended_entered; "flags":["entered_queued","entered_parked"]; ENTERED_QUEUED_PARKED
          monitor_contended_entered; "flags":2; ENTERED_PARKED
          """)
  void enumsGoByNameOrNumber(String event, String field, Outcome expected) throws IOException {
    CollectingSink sink =
        read("{\"event\":\"%s\",\"timestamp\":1,\"thread_id\":1,%s}".formatted(event, field));

    assertThat(sink.eventsOf(End.class)).extracting(End::outcome).containsExactly(expected);
    assertThat(sink.damage).isEmpty();
  }

  @Test
  void keyedPairsAndSafepointsCrossThreads() throws IOException {
    CollectingSink sink =
        read(
            """
            {"event":"begin","timestamp":1,"thread_id":1,"name":"request","id":"a-1"}
            {"event":"begin","timestamp":2,"thread_id":1,"name":"query","id":"a-1"}
            {"event":"end","timestamp":4,"thread_id":2,"id":"a-1"}
            {"event":"end","timestamp":9,"thread_id":3,"name":"request","id":"a-1"}
            {"event":"safepoint_begin","timestamp":10,"thread_id":1,"reason":"safepoint_for_vm_op"}
            {"event":"safepoint_end","timestamp":15}
            """);

    assertThat(new PairedSpans(sink.events).all())
        .extracting(span -> tuple(span.name(), span.durationNanos()))
        .containsExactly(
            tuple("query", 2L), tuple("request", 8L), tuple("safepoint_for_vm_op", 5L));
  }

  @Test
  void anInterruptWakesItsTargetUnderItsLatestName() throws IOException {
    CollectingSink sink =
        read(
            """
            {"event":"thread_name_change","timestamp":1,"thread_id":2,"name":"worker"}
            {"event":"thread_interrupt","timestamp":2,"thread_id":1,"target_thread_id":2}
            """);

    ThreadRef worker = new ThreadRef(0, 2, "worker");
    assertThat(sink.events)
        .endsWith(
            new Unpark(2, new ThreadRef(0, 1, ""), worker, Stack.EMPTY),
            new ThreadChange(2, worker, ThreadChangeType.INTERRUPTED, "thread 1"));
  }

  @Test
  void epochNanosecondsAreAWallClock() throws IOException {
    assertThat(
            read("{\"event\":\"vm_end\",\"timestamp\":1798873446000000000}").wallClockOffsetNanos)
        .isZero();
  }

  @Test
  void badLinesAreReportedByNumberAndTheOthersCount() throws IOException {
    CollectingSink sink =
        read(
            CONVOY
                + """
                {"event":"begin","timestamp":1,"name":"cut
                {"event":"nap","timestamp":1}
                {"event":"begin","name":"a"}
                {"event":"begin","timestamp":"soon","name":"a"}
                [1]
                {"event":"thread_park_end","timestamp":200,"thread_id":2,"return_code":"fine"}
                """);

    assertThat(sink.damage)
        .containsExactly(
            "line 9: the JSON is cut short",
            "line 10: unknown event \"nap\"",
            "line 11: begin needs \"timestamp\"",
            "line 12: \"timestamp\" must be a number within 2^62",
            "line 13: not a JSON object",
            "line 14: unknown return_code \"fine\"; the event counts without it");
    assertThat(new PairedSpans(sink.events).all()).hasSize(2);
  }

  @Test
  void metadataThatLacksAFieldIsStatedButIsNoBadLine() throws IOException {
    CollectingSink sink =
        read("{\"event\":\"identical_stacks_metadata\",\"timestamp\":1,\"stack_id\":4}");

    assertThat(sink.damage).isEmpty();
    assertThat(sink.counters).containsEntry("incompleteMetadata", 1L);
    assertThat(sink.blindSpots).singleElement().asString().contains("identical_stack_id");
    assertThat(sink.events).hasSize(1);
  }

  @Test
  void otherJsonIsNeitherRecognisedNorRead() throws IOException {
    String chrome = "{\"traceEvents\":[{\"args\":{\"event\":\"begin\"}}]}";

    assertThat(recognises(chrome.getBytes(UTF_8))).isFalse();
    assertThatThrownBy(() -> read(chrome))
        .isInstanceOf(TraceException.class)
        .hasMessageContaining("line 1");
  }

  @Test
  void survivesMutations() {
    Mutations.assertSurvives(format, (BY_ID + CONVOY).getBytes(UTF_8), ReadOptions.NONE, 400);
  }

  private boolean recognises(byte[] content) throws IOException {
    return format.recognises(new TraceInput("test", new ByteArrayInputStream(content)));
  }

  private CollectingSink read(String lines) throws IOException {
    return CollectingSink.read(format, lines.getBytes(UTF_8), ReadOptions.NONE);
  }
}
