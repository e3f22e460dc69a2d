package dev.holdup.producer.etw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.PairedSpans;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class EtwDotNetTest {
  private static final int GC_START = 1;
  private static final int GC_END = 2;
  private static final int RESTARTED = 3;
  private static final int SUSPENDED = 8;
  private static final int SUSPEND = 9;
  private static final short CLR = 8;

  private final EtlFile log = new EtlFile(EtlFile.DOT_NET);

  @Test
  void aLongBlockingCollectionIsACycleAndAPauseOfThatLength() throws IOException {
    log.event(100, SUSPEND, 1, 0, CLR).event(100, GC_START, 7, 2, 4, 0, CLR);
    log.event(1600, GC_END, 7, 2, CLR).event(1600, RESTARTED, CLR);

    CollectingSink sink = log.read();

    assertThat(Samples.spans(sink))
        .containsExactly("GC_CYCLE gen2 1500", "GC_PAUSE gen2 1500", "SAFEPOINT SuspendForGC 1500");
    assertThat(sink.eventsOf(GcBegin.class)).extracting(GcBegin::collector).containsOnly(".NET GC");
    assertThat(sink.eventsOf(GcInterval.class))
        .extracting(GcInterval::cause)
        .containsExactly("AllocLarge");
  }

  @Test
  void aBlockingCollectionWithNoSuspensionRecordedIsItsOwnPause() throws IOException {
    log.event(0, GC_START, 1, 1).version(0).event(300, GC_END, 1, (short) 0).version(0);

    assertThat(Samples.spans(log.read()))
        .containsExactly("GC_PAUSE collection 300", "GC_CYCLE collection 300");
  }

  @Test
  void aBackgroundCollectionPausesOnlyWhileTheRuntimeIsSuspended() throws IOException {
    log.event(0, SUSPEND, 1, 0, CLR).event(1, GC_START, 1, 2, 0, 1, CLR);
    log.thread(2).event(4, RESTARTED, CLR);
    log.thread(1).event(100, SUSPEND, 1, 1, CLR).event(101, GC_START, 2, 0, 0, 2, CLR);
    log.event(109, GC_END, 2, 0, CLR).event(110, RESTARTED, CLR);
    log.thread(2)
        .event(500, SUSPEND, 6, 2, CLR)
        .event(507, RESTARTED, CLR)
        .event(901, GC_END, 1, 2, CLR);

    CollectingSink sink = log.read();

    assertThat(Samples.spans(sink))
        .filteredOn(span -> span.startsWith("GC"))
        .containsExactly(
            "GC_PAUSE background 4",
            "GC_CYCLE gen0 8",
            "GC_PAUSE gen0 10",
            "GC_PAUSE SuspendForGCPrep 7",
            "GC_CYCLE background 900");
    assertThat(sink.eventsOf(GcBegin.class))
        .filteredOn(begin -> begin.kind() == SpanKind.GC_CYCLE)
        .extracting(GcBegin::mode)
        .containsExactly(GcMode.CONCURRENT, GcMode.PAUSED);
  }

  @Test
  void aSuspensionThatQueuedBehindAnotherDoesNotCountItsPauseAgain() throws IOException {
    log.event(0, SUSPEND, 1, 0, CLR).event(1, SUSPENDED, CLR).event(50, RESTARTED, CLR);
    log.thread(2).event(10, SUSPEND, 6, 0, CLR).event(55, RESTARTED, CLR);

    assertThat(new PairedSpans(log.read().events).totalNanos(SpanKind.GC_PAUSE))
        .isEqualTo(55 * EtlFile.MILLIS);
  }

  @Test
  void processesCountTheirCollectionsApart() throws IOException {
    log.process(1).event(0, GC_START, 1, 2, 0, 1, CLR).event(30, GC_END, 1, 2, CLR);
    log.process(2).event(10, GC_START, 1, 2, 0, 1, CLR).event(15, GC_END, 1, 2, CLR);

    assertThat(Samples.spans(log.read()))
        .containsExactly("GC_CYCLE background 5", "GC_CYCLE background 30");
  }

  @Test
  void contentionNamesTheOwnerInProcessesOfBothWidths() throws IOException {
    log.event(0, 81, (byte) 0, CLR, 0x7000L, 0x8000L, 77L)
        .version(2)
        .event(400, 91, (byte) 0, CLR, 0L);
    log.from32BitProcess().process(41);
    log.event(500, 81, (byte) 0, CLR, 0x700, 0x800, 78L)
        .version(2)
        .event(520, 91, (byte) 0, CLR, 0L);
    log.event(600, 81, (byte) 1, CLR).event(603, 91, (byte) 1, CLR).version(0);

    CollectingSink sink = log.read();

    assertThat(Samples.spans(sink))
        .containsExactly(
            "MONITOR_ENTER .NET monitor 400",
            "MONITOR_ENTER .NET monitor 20",
            "NATIVE_LOCK .NET runtime lock 3");
    assertThat(sink.eventsOf(WaitBegin.class))
        .extracting(WaitBegin::lockId, WaitBegin::owner)
        .containsExactly(
            tuple(0x7000L, new ThreadRef(40, 77, "")),
            tuple(0x700L, new ThreadRef(41, 78, "")),
            tuple(0L, ThreadRef.NONE));
  }

  @Test
  void monitorWaitIsNotContentionAndOtherWaitHandlesAreLeftOut() throws IOException {
    log.event(0, 301, (byte) 1, 5L, CLR)
        .event(40, 302, CLR)
        .event(50, 301, (byte) 0, 6L, CLR)
        .event(60, 302, CLR);

    assertThat(Samples.spans(log.read())).containsExactly("MONITOR_WAIT .NET monitor 40");
  }

  @Test
  void noPauseSpansLostEvents() throws IOException {
    log.event(0, SUSPEND, 1, 0, CLR).nextBuffer(0x02).event(9000, RESTARTED, CLR);

    CollectingSink sink = log.read();

    assertThat(Samples.spans(sink)).isEmpty();
    assertThat(sink.eventsOf(Gap.class)).hasSize(1);
  }
}
