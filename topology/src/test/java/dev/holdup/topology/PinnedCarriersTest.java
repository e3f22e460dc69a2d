package dev.holdup.topology;

import static dev.holdup.avro.SeenState.BLOCKED;
import static dev.holdup.avro.SeenState.TIMED_WAITING;
import static dev.holdup.topology.Script.LEDGER;
import static dev.holdup.topology.Script.REENTRANT;
import static dev.holdup.topology.Script.at;
import static dev.holdup.topology.Script.nanos;
import static dev.holdup.topology.Script.thread;
import static dev.holdup.topology.Stage.SLEEP;
import static dev.holdup.topology.Stage.all;
import static dev.holdup.topology.Stage.clock;
import static dev.holdup.topology.Stage.each;
import static dev.holdup.topology.Stage.finished;
import static dev.holdup.topology.Stage.polled;
import static dev.holdup.topology.Stage.stack;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.ExecutorReading;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An exporter and an importer pin both carriers until second 16, while others wait for a lock. */
class PinnedCarriersTest {
  private static final String VIRTUAL = "java.lang.VirtualThread.run:329";
  private static final Stack EXPORT =
      stack(
          "jdk.internal.misc.Unsafe.park java.lang.VirtualThread.parkOnCarrierThread:677",
          SLEEP,
          "shop.Ledger.export:60",
          VIRTUAL);
  private static final Stack IMPORT = stack("shop.Ledger.export:59", VIRTUAL);
  private static final Stack HOLD = stack(SLEEP, "shop.Stock.count:73", VIRTUAL);
  private static final Stack BOOK =
      stack(
          Stage.PARK,
          "java.util.concurrent.locks.ReentrantLock.lock:322 shop.Stock.book:80",
          VIRTUAL);

  @ParameterizedTest
  @CsvSource({
    "9800, 10500, shop.Ledger.export:60",
    "9800, 13000, shop.Ledger.export:60",
    "1000, 10500, shop.Ledger.export:60 shop.Stock.count:73"
  })
  void aLockIsNoOutageOfItsOwnUnlessItWasHeldLongBefore(
      double heldFrom, double importerSeen, String guilty) {
    List<TraceEvent> events =
        all(
            clock(0, 20),
            polled(2000, "exporter", TIMED_WAITING, "", EXPORT, ""),
            polled(importerSeen, "importer", BLOCKED, LEDGER, IMPORT, "exporter"),
            each(5, second -> starvedCarriers(11_000 + 1000 * second)),
            finished(1500, 16_000, "exporter", SpanKind.SLEEP, "", EXPORT, ""),
            finished(
                10_000, 16_001, "importer", SpanKind.MONITOR_ENTER, LEDGER, IMPORT, "exporter"),
            finished(heldFrom, 16_002, "holder", SpanKind.SLEEP, "", HOLD, ""),
            each(
                5,
                i ->
                    finished(
                        heldFrom,
                        16_003 + i,
                        "clerk-" + i,
                        SpanKind.PARK,
                        REENTRANT,
                        BOOK,
                        "holder")));

    assertThat(Rig.of(events).view().diagnoses())
        .extracting(diagnosis -> diagnosis.getFrames().get(0))
        .containsExactlyInAnyOrder(guilty.split(" "));
  }

  private static ExecutorReading starvedCarriers(double millis) {
    return new ExecutorReading(
        at(millis),
        thread("ForkJoinPool-1-worker-1"),
        2,
        2,
        2,
        30,
        nanos(millis - 10_000),
        ExecutorKind.CARRIERS);
  }
}
