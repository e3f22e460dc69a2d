package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.MarkerType;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinaryTracesTest {
  private final OpenJ9Format format = new OpenJ9Format();

  @ParameterizedTest
  @CsvSource({"true,4", "false,8"})
  void aStreamedFileIsMergedByTimeWithEntriesThatSpanBuffers(boolean bigEndian, int pointerBytes)
      throws IOException {
    TrcWriter trace =
        calls(bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN, pointerBytes);

    CollectingSink sink = read(trace.toBytes());

    List<String> spans = TextTracesTest.spans(sink);
    assertThat(spans).hasSize(22).filteredOn("CALL shop.Orders.post 300"::equals).hasSize(20);
    assertThat(spans)
        .contains(
            "MONITOR_ENTER object monitor 9000", "CALL shop.Orders." + "x".repeat(600) + " 5");
    assertThat(sink.events).isSortedAccordingTo(Comparator.comparing(TraceEvent::timeNanos));
    assertThat(sink.events.get(0).timeNanos()).isEqualTo((TrcWriter.START_MILLIS + 1) * 1_000_000);
    assertThat(sink.events.get(0).thread().name()).isEqualTo("t2");
  }

  @Test
  void aFileThatStartedOverAtItsFrontReadsTheSame() throws IOException {
    TrcWriter trace = new TrcWriter(ByteOrder.LITTLE_ENDIAN, 8);
    for (int millis = 1; millis < 100; millis++) {
      trace.hit(millis, 1, millis % 2 == 1 ? "j9mm.64" : "j9mm.560");
    }
    List<TraceEvent> inOrder = read(trace.toBytes()).events;
    Collections.rotate(trace.records, 3);

    assertThat(read(trace.toBytes()).events).hasSize(2 * 99).isEqualTo(inOrder);
  }

  @Test
  void droppedBuffersAreAGap() throws IOException {
    CollectingSink sink =
        read(
            new TrcWriter(ByteOrder.LITTLE_ENDIAN, 8)
                .hit(1, 1, "j9vm.258")
                .notice(5, 1, 1, 3)
                .hit(5, 1, "j9vm.265", 7L)
                .toBytes());

    assertThat(sink.eventsOf(Gap.class)).hasSize(1);
    assertThat(sink.counters).containsEntry("lostBuffers", 3L);
    assertThat(TextTracesTest.spans(sink)).isEmpty();
  }

  @Test
  void aFailedAssertionIsKnownByItsArgumentsWithNoCatalogue() throws IOException {
    CollectingSink sink =
        read(
            new TrcWriter(ByteOrder.LITTLE_ENDIAN, 8)
                .hit(1, 1, "j9vm.225", "vm/jnimisc.cpp", 38, "((0))")
                .hit(2, 1, "j9vm.42", "f()")
                .toBytes());

    assertThat(sink.eventsOf(Marker.class))
        .extracting(Marker::type, Marker::text)
        .containsExactly(
            tuple(MarkerType.ASSERTION, "** ASSERTION FAILED ** at vm/jnimisc.cpp:38: ((0))"),
            tuple(MarkerType.INSTANT, ""));
    assertThat(sink.counters).containsEntry("uncataloguedEvents", 1L);
  }

  @Test
  void aCutFileKeepsItsWholeBuffers() throws IOException {
    byte[] whole = calls(ByteOrder.LITTLE_ENDIAN, 8).toBytes();

    CollectingSink sink = read(Arrays.copyOf(whole, whole.length - 10));

    assertThat(sink.damage)
        .containsExactly("byte " + (whole.length - 256) + ": the last buffer is cut short");
    assertThat(TextTracesTest.spans(sink)).hasSizeGreaterThan(18);
  }

  @Test
  void survivesMutations() {
    Mutations.assertSurvives(
        format, calls(ByteOrder.LITTLE_ENDIAN, 8).toBytes(), ReadOptions.NONE, 1000);
  }

  /** Twenty seconds, in which the low word of the clock wraps four times. */
  private static TrcWriter calls(ByteOrder order, int pointerBytes) {
    TrcWriter trace =
        new TrcWriter(order, pointerBytes).hit(1, 2, "j9vm.258").hit(9001, 2, "j9vm.265", 7L);
    trace.hit(2, 1, "mt.3", method("x".repeat(600))).hit(7, 1, "mt.9", method("x".repeat(600)));
    for (int second = 1; second <= 20; second++) {
      trace
          .hit(second * 1000L, 1, "mt.3", method("post"))
          .hit(second * 1000L + 300, 1, "mt.10", method("post"));
    }
    return trace;
  }

  private static Object[] method(String name) {
    return new Object[] {
      "shop/Orders".getBytes(UTF_8), name.getBytes(UTF_8), "()V".getBytes(UTF_8)
    };
  }

  private CollectingSink read(byte[] content) throws IOException {
    return CollectingSink.read(format, content, ReadOptions.NONE);
  }
}
