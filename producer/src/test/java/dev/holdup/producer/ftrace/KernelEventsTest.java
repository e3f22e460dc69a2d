package dev.holdup.producer.ftrace;

import static dev.holdup.producer.ftrace.Traces.read;
import static dev.holdup.producer.ftrace.Traces.spans;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.Mutations;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelEventsTest {
  private static final String WORK =
      """
      app-7 [000] d..1. 9.000100: workqueue_queue_work: work struct=00ab function=flush workqueue=events req_cpu=8 cpu=0
      <...>-20 [001] ..... 9.000130: workqueue_execute_start: work struct 00ab: function flush [ext4]
      <...>-21 [002] ..... 9.000140: workqueue_execute_start: work struct 00cd: function other
      <...>-20 [001] ..... 9.000200: workqueue_execute_end: work struct 00ab
      <...>-21 [002] ..... 9.000400: workqueue_execute_end: work struct 00cd: function other
      """;
  private static final String PERF_LOCK =
      """
      db 40/41 [000] 3.000010: lock:contention_begin: 0xffa0 (flags=SPIN|MUTEX)
      \tffffffff81 __traceiter_contention_begin+0x4 ([kernel.kallsyms])
      \tffffffff82 __mutex_lock.constprop.0+0x1f ([kernel.kallsyms])
      \tffffffff83 pipe_write+0x44 ([kernel.kallsyms])
      \t      7f83 write+0x14 (/usr/lib/libc.so.6)

      db 40/41 [000] 3.000020: lock:contention_begin: 0xffa0 (flags=MUTEX)
      \tffffffff84 elsewhere ([kernel.kallsyms])

      db 40/41 [000] 3.000021: lock:contention_begin: 0xffa8 (flags=SPIN)
      db 40/41 [000] 3.000023: lock:contention_end: 0xffa8 (ret=0)
      db 40/41 [001] 3.000510: lock:contention_end: 0xffa0 (ret=0)
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "kworker/0:3-68  [000]  27.500000: ; kworker/0:3; 0",
        "AsyncTask #1-68   [002] dNs4.   27.500000: ; AsyncTask #1; 0",
        "[GT]a-1 2.5: b-68 (  611) [004] ...1 27.500000: ; [GT]a-1 2.5: b; 611",
        "<...>-68 (-------) [000] D..4... 27.500000: ; ''; 0",
        "box:     kworker/u8:3-68   [000]  27.500000000: ; kworker/u8:3; 0",
        "trace-cm-68    5d..4. 27.500000: ; trace-cm; 0",
        "cmd-68  [005] 27.500000: (+22400) ; cmd; 0",
        "shell svc 10 68 [087] 27.500000: workqueue:; shell svc 10; 0",
        "fio 60/68 [021] 27.500000:   1 workqueue:; fio; 60",
        "fio    68 27.500000: workqueue:; fio; 0"
      })
  void everyDialectGivesThreadAndTime(String prefix, String name, long processId)
      throws IOException {
    String gap = prefix.endsWith("workqueue:") ? "" : " ";
    CollectingSink sink =
        read(prefix + gap + "workqueue_execute_start:  work struct 0xab: function f\n");

    assertThat(sink.eventsOf(Begin.class))
        .extracting(Begin::timeNanos, Begin::thread, Begin::name)
        .containsExactly(tuple(27_500_000_000L, new ThreadRef(processId, 68, name), "f"));
  }

  @Test
  void workIsDelayedAcrossThreadsAndRunsOnNamelessWorkers() throws IOException {
    assertThat(spans(read(WORK)))
        .containsExactly("WORK_DELAY flush 30", "WORK_RUN flush 70", "WORK_RUN other 260");
  }

  @Test
  void hiddenAddressesGiveRunsButNoDelays() throws IOException {
    CollectingSink sink = read(WORK.replaceAll("00ab|00cd", "(____ptrval____)"));

    assertThat(spans(sink)).containsExactly("WORK_RUN flush 70", "WORK_RUN other 260");
    assertThat(sink.counters).containsEntry("hiddenWorkAddresses", 1L);
  }

  @Test
  void aMutexWaitsFromItsFirstBeginWithTheCallersStack() throws IOException {
    CollectingSink sink = read(PERF_LOCK);

    assertThat(spans(sink))
        .containsExactly("NATIVE_LOCK kernel spinlock 2", "NATIVE_LOCK kernel mutex 500");
    assertThat(sink.eventsOf(WaitBegin.class))
        .extracting(WaitBegin::stack)
        .containsExactly(Stack.of("pipe_write", "write"), Stack.EMPTY);
  }

  @Test
  void aStackTraceBelongsOnlyToItsOwnThread() throws IOException {
    CollectingSink sink =
        read(
            """
            a-1 [000] ..... 1.000001: contention_begin: 00aa (flags=READ)
            a-1 [000] ..... 1.000002: <stack trace>
             => rwsem_down_read_slowpath
             => down_read
             => do_user_addr_fault
            b-2 [001] ..... 1.000003: contention_begin: 00aa (flags=WRITE)
            c-3 [002] ..... 1.000004: <stack trace>
             => schedule
            """);

    assertThat(sink.eventsOf(WaitBegin.class))
        .extracting(WaitBegin::stack)
        .containsExactly(Stack.of("do_user_addr_fault"), Stack.EMPTY);
  }

  @Test
  void theIdleTasksOfTwoCpusWaitApart() throws IOException {
    assertThat(
            spans(
                read(
                    """
                    <idle>-0 [000] d.h1. 1.000001: contention_begin: 00aa (flags=SPIN)
                    <idle>-0 [001] d.h1. 1.000002: contention_begin: 00aa (flags=SPIN)
                    <idle>-0 [000] d.h1. 1.000004: contention_end: 00aa (ret=0)
                    <idle>-0 [001] d.h1. 1.000009: contention_end: 00aa (ret=0)
                    """)))
        .containsExactly("NATIVE_LOCK kernel spinlock 3", "NATIVE_LOCK kernel spinlock 7");
  }

  @ParameterizedTest
  @CsvSource({
    "CPU:2 [LOST 12 EVENTS], 12",
    "CPU:2 [LOST EVENTS], 0",
    "box: CPU:2 [12 EVENTS DROPPED], 12",
    "CPU:2 [EVENTS DROPPED], 0",
    "perf 9 [002] 1.000002: PERF_RECORD_LOST lost 12, 12"
  })
  void noWaitSpansLostEvents(String notice, long lost) throws IOException {
    CollectingSink sink =
        read(
            """
            a-1 [000] 1.000001: contention_begin: 00aa (flags=MUTEX)
            %s
            a-1 [000] 2.000000: contention_begin: 00aa (flags=MUTEX)
            a-1 [000] 2.000005: contention_end: 00aa (ret=0)
            """
                .formatted(notice));

    assertThat(sink.eventsOf(Gap.class)).extracting(Gap::lostEvents).containsExactly(lost);
    assertThat(spans(sink)).containsExactly("NATIVE_LOCK kernel mutex 5");
  }

  @Test
  void damagedLinesAreNamedAndTheRestIsKept() throws IOException {
    CollectingSink sink =
        read(WORK + "a-1 [000] 9.1: workqueue_execute_start: wo\n??: contention_end: 0\n a-1 [00");

    assertThat(spans(sink)).hasSize(3);
    assertThat(sink.damage)
        .containsExactly(
            "line 6: cannot read the fields of workqueue_execute_start",
            "line 7: cannot read the thread and time of an event",
            "line 8: the trace ends in the middle of a line");
  }

  @Test
  void aCutInsideAnEventsNameIsDamageButAMissingLastLineBreakIsNot() throws IOException {
    assertThat(read(WORK + "a-1 [000] 9.1: workqueue_exe").damage)
        .containsExactly("line 6: the trace ends in the middle of a line");
    assertThat(read(WORK.stripTrailing()).damage).isEmpty();
  }

  @Test
  void noBreakSpacesAreSpaces() throws IOException {
    assertThat(read(WORK.replace(' ', '\u00a0')).events).isEqualTo(read(WORK).events);
  }

  @Test
  void aClockThatCountsTicksIsRefusedWithAdvice() {
    assertThatThrownBy(() -> read("# tracer: nop\n" + WORK.replace("9.000", "9000")))
        .isInstanceOf(TraceException.class)
        .hasMessageContaining("x86-tsc");
  }

  @Test
  void otherTextIsNotRecognised() throws IOException {
    byte[] log = "12:00:01.250: started\nrun-3 1.5: done\nstep 3 1.5: done\n".getBytes(UTF_8);

    assertThat(new FtraceFormat().recognises(new TraceInput("log", new ByteArrayInputStream(log))))
        .isFalse();
  }

  @Test
  void eventsArePublishedBeforeAPipeGivesMore() throws IOException {
    CollectingSink sink = new CollectingSink();
    List<String> whenDry = new ArrayList<>();
    InputStream pipe =
        new ByteArrayInputStream(WORK.getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            if (available() == 0 && whenDry.isEmpty()) {
              whenDry.add(spans(sink).size() + " spans");
            }
            return super.read(into, offset, length);
          }
        };

    new FtraceFormat().read(new TraceInput("pipe", pipe), ReadOptions.NONE, sink);

    assertThat(whenDry).containsExactly("3 spans");
  }

  @Test
  void survivesMutations() {
    Mutations.assertSurvives(
        new FtraceFormat(), (WORK + PERF_LOCK).getBytes(UTF_8), ReadOptions.NONE, 500);
  }
}
