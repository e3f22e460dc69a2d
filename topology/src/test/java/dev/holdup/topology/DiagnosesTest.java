package dev.holdup.topology;

import static dev.holdup.avro.SeenState.BLOCKED;
import static dev.holdup.avro.SeenState.CLASS_INIT;
import static dev.holdup.avro.SeenState.RUNNABLE;
import static dev.holdup.avro.SeenState.TIMED_WAITING;
import static dev.holdup.avro.SeenState.WAITING;
import static dev.holdup.topology.Script.CONDITION;
import static dev.holdup.topology.Script.LEDGER;
import static dev.holdup.topology.Script.REENTRANT;
import static dev.holdup.topology.Script.SEMAPHORE;
import static dev.holdup.topology.Script.at;
import static dev.holdup.topology.Script.gc;
import static dev.holdup.topology.Script.monitor;
import static dev.holdup.topology.Script.nanos;
import static dev.holdup.topology.Script.thread;
import static dev.holdup.topology.Stage.BORROW;
import static dev.holdup.topology.Stage.EVENT_LOOP;
import static dev.holdup.topology.Stage.FUTURE;
import static dev.holdup.topology.Stage.GET;
import static dev.holdup.topology.Stage.HTTP;
import static dev.holdup.topology.Stage.PARK;
import static dev.holdup.topology.Stage.REQUEST;
import static dev.holdup.topology.Stage.SLEEP;
import static dev.holdup.topology.Stage.TASK;
import static dev.holdup.topology.Stage.all;
import static dev.holdup.topology.Stage.calling;
import static dev.holdup.topology.Stage.clock;
import static dev.holdup.topology.Stage.dumpEnd;
import static dev.holdup.topology.Stage.dumped;
import static dev.holdup.topology.Stage.each;
import static dev.holdup.topology.Stage.finished;
import static dev.holdup.topology.Stage.moving;
import static dev.holdup.topology.Stage.polled;
import static dev.holdup.topology.Stage.read;
import static dev.holdup.topology.Stage.sampled;
import static dev.holdup.topology.Stage.stack;
import static dev.holdup.topology.Stage.starved;
import static dev.holdup.topology.Stage.woken;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdup.avro.Activity;
import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import dev.holdup.avro.Diagnosis;
import dev.holdup.avro.Evidence;
import dev.holdup.avro.Look;
import dev.holdup.avro.Mark;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.Severity;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.InputTopic;
import dev.holdup.event.SpanTraits;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.LockRelease;
import dev.holdup.event.TraceEvent.ThreadSeen;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.RuleSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Outages that the recordings of real ones do not have, above all as a watcher sees them. */
class DiagnosesTest {
  private static final Stack ENTER = stack("shop.Cache.get:14", REQUEST);
  private static final Stack LOAD = stack(HTTP, "shop.Cache.get:15", REQUEST);
  private static final Stack SHIP = stack(HTTP, "shop.Api.ship:21", REQUEST);
  private static final Stack ORDER = stack(BORROW, "shop.Orders.total:15", REQUEST);

  private static Diagnosis only(List<TraceEvent> events) {
    List<Diagnosis> diagnoses = Rig.of(events).view().diagnoses();
    assertThat(diagnoses).hasSize(1);
    return diagnoses.get(0);
  }

  private static List<TraceEvent> slowLoad(double from) {
    return all(
        calling(from + 500, "http-0", LOAD),
        each(3, i -> polled(from + 600, "http-" + (i + 1), BLOCKED, LEDGER, ENTER, "http-0")),
        read(from, from + 4000, "http-0", LOAD),
        each(
            3,
            i ->
                finished(
                    from + 100,
                    from + 4001 + i,
                    "http-" + (i + 1),
                    SpanKind.MONITOR_ENTER,
                    LEDGER,
                    ENTER,
                    "http-" + i)),
        each(4, i -> moving(from + 4001, "http-" + i)));
  }

  private static long lostNanos(Rig rig, SpanTraits.Cause cause) {
    return rig.series(Table.LOST_TIME, cause.label()).total();
  }

  @Test
  void aFewWholeStacksOfAComputingHolderOutweighManyThatWereCutOff() {
    Stack cut = stack("java.util.regex.Pattern$Loop.match:5074");
    Stack whole = stack("java.util.regex.Pattern$Loop.match:5074 shop.Cache.get:15", REQUEST);
    List<TraceEvent> events =
        all(
            clock(0, 30),
            each(3, i -> polled(1000, "http-" + (i + 1), BLOCKED, LEDGER, ENTER, "http-0")),
            each(1450, i -> sampled(1000 + 20 * i, "http-0", i % 200 == 30 ? whole : cut)));
    assertThat(only(events).getFrames()).containsExactly("shop.Cache.get:15");
  }

  @ParameterizedTest
  @CsvSource({"[I, int[]", "[[Ljava.lang.Object;, Object[][]", "[L.;, [L.;"})
  void anArrayIsNamedAsInSourceCodeAndARecursionLeavesRoomForItsCallers(String lock, String name) {
    Stack deep =
        stack(
            HTTP, "shop.Tree.load:9", "shop.Tree.load:7 ".repeat(20) + "shop.Api.tree:4", REQUEST);
    Diagnosis diagnosis =
        only(
            all(
                clock(0, 6),
                calling(900, "http-0", deep),
                polled(1000, "http-1", BLOCKED, lock, ENTER, "http-0")));

    assertThat(diagnosis.getSummary()).startsWith("http-1 waits for " + name + " (");
    assertThat(diagnosis.getFrames())
        .containsExactly("shop.Tree.load:9", "shop.Tree.load:7", "shop.Api.tree:4");
  }

  @Test
  void pastDiagnosesThatMakeRoomAreCounted() {
    List<TraceEvent> events = new ArrayList<>();
    for (int outage = 0; outage < 70; outage++) {
      events.addAll(slowLoad(outage * 600_000.0));
    }
    Rig rig = new Rig().send(events).end(at(70 * 600_000.0));
    assertThat(rig.view().diagnoses()).hasSize(64);
    assertThat(rig.quality()).containsEntry("droppedDiagnoses", 6L);
  }

  @Test
  void aLoaderThatIsSlowAgainAndAgainIsOneDiagnosisFromItsThirdSecondOn() {
    Rig rig = new Rig();
    List<TraceEvent> events = all(clock(0, 100), slowLoad(1000), slowLoad(8000), slowLoad(15_000));
    for (int second = 0; second <= 100; second++) {
      long now = at(1000.0 * second);
      rig.send(
          events.stream()
              .filter(event -> event.timeNanos() > now - Rig.SECOND && event.timeNanos() <= now)
              .toList());
      rig.restart();
      assertThat(rig.diagnosisRecords.isEmpty()).as("second %d", second).isEqualTo(second < 4);
    }

    assertThat(rig.diagnosisRecords)
        .extracting(Diagnosis::getId)
        .containsOnly(rig.view().diagnoses().get(0).getId());
    assertThat(rig.diagnosisRecords)
        .extracting(Diagnosis::getActivity)
        .containsOnly(Activity.SOCKET);
    assertThat(rig.diagnosisRecords)
        .filteredOn(record -> record.getState() == AlertState.RESOLVED)
        .singleElement()
        .satisfies(
            last -> {
              assertThat(last.getResolution()).isEqualTo(Resolution.RECOVERED);
              assertThat(last.getSummary())
                  .startsWith(
                      "3 threads wait for shop.Ledger (for up to 3.9 s), whose holder reads from pricing:8080 in Cache.get:15");
              assertThat(last.getFirstMicros()).isEqualTo(at(1000) / 1000);
            });
  }

  @ParameterizedTest
  @CsvSource({"shop.Taxes.<clinit>:5, 0", "shop.Taxes.reload:9, 1"})
  void briefPinsMakeNoDiagnosisInAnInitialiserWhichRunsOnce(String frame, int diagnoses) {
    Stack stack = stack(HTTP, frame, REQUEST);
    Rig rig =
        Rig.of(
            all(
                clock(0, 4),
                each(2, i -> finished(1000, 1600, "http-" + i, SpanKind.PINNED, "", stack, ""))));

    assertThat(rig.view().diagnoses()).hasSize(diagnoses);
  }

  @Test
  void aWaitThatWasSeenAndThenEndedIsLostOnce() {
    Rig rig = Rig.of(all(clock(0, 6), slowLoad(1000)));

    assertThat(lostNanos(rig, SpanTraits.Cause.LOCKS)).isEqualTo(nanos(3901 + 3902 + 3903));
  }

  @Test
  void aPoolThatLeaksIsLostTimeAndCriticalAfterTenSeconds() {
    Rig rig =
        new Rig()
            .send(
                all(
                    clock(0, 9),
                    each(5, i -> polled(1000, "http-" + i, WAITING, CONDITION, ORDER, ""))));
    assertThat(rig.view().diagnoses())
        .singleElement()
        .extracting(Diagnosis::getSeverity)
        .isEqualTo(Severity.WARNING);
    rig.restart();
    rig.send(clock(10, 11));

    Diagnosis diagnosis = rig.view().diagnoses().get(0);
    assertThat(diagnosis.getSeverity()).isEqualTo(Severity.CRITICAL);
    assertThat(diagnosis.getFrames()).containsExactly("shop.Orders.total:15");
    assertThat(diagnosis.getLostNanos())
        .isEqualTo(5 * nanos(10_500))
        .isEqualTo(lostNanos(rig, SpanTraits.Cause.POOLS));
    assertThat(diagnosis.getIncidents()).contains(rig.incident(Rule.STUCK_THREAD).getId());
    assertThat(rig.incident(Rule.STUCK_THREAD).getState()).isEqualTo(AlertState.FIRING);

    rig.send(all(each(5, i -> moving(11_500, "http-" + i)), clock(12, 13)));
    assertThat(rig.incident(Rule.STUCK_THREAD).getResolution()).isEqualTo(Resolution.RECOVERED);
  }

  static Stream<Arguments> unfinished() {
    Stack transaction =
        stack(
            HTTP,
            "shop.Billing.invoice:24",
            "org.springframework.transaction.interceptor.TransactionAspectSupport.invokeWithinTransaction:1",
            REQUEST);
    Stack lock =
        stack(
            PARK,
            "java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock.lock:1",
            "shop.Catalog.update:9",
            REQUEST);
    Stack carrier =
        stack(
            "jdk.internal.vm.Continuation.run:251 java.lang.VirtualThread.runContinuation:293 java.util.concurrent.ForkJoinPool.runWorker:1");
    Stack put =
        stack(
            PARK,
            "java.util.concurrent.ArrayBlockingQueue.put:370 ch.qos.logback.core.AsyncAppenderBase.put:1 shop.Api.log:3",
            REQUEST);
    return Stream.of(
        Arguments.of(
            "a hung peer",
            Activity.SOCKET,
            "shop.Api.ship:21",
            each(3, i -> calling(1000, "http-" + i, SHIP))),
        Arguments.of(
            "a pool held in a transaction",
            Activity.SOCKET,
            "shop.Billing.invoice:24",
            all(
                calling(900, "http-9", transaction),
                each(2, i -> polled(1000, "http-" + i, TIMED_WAITING, CONDITION, ORDER, "")))),
        Arguments.of(
            "a long reader",
            Activity.SLEEP,
            "shop.Catalog.export:32",
            all(
                polled(900, "main", TIMED_WAITING, "", stack(SLEEP, "shop.Catalog.main:1"), ""),
                polled(
                    900, "export", TIMED_WAITING, "", stack(SLEEP, "shop.Catalog.export:32"), ""),
                polled(1000, "http-1", WAITING, REENTRANT, lock, ""))),
        Arguments.of(
            "a holder that computes",
            Activity.RUNNING,
            "shop.Cache.get:16",
            all(
                polled(1000, "http-1", BLOCKED, LEDGER, ENTER, "http-0"),
                each(
                    60,
                    i ->
                        sampled(
                            1000 + 100 * i,
                            "http-0",
                            stack("shop.Cache.get:" + (i % 2 == 0 ? 16 : 17 + i % 20)))))),
        Arguments.of(
            "a full queue of log events",
            Activity.FILE,
            "ch.qos.logback.core.OutputStreamAppender.writeBytes:1",
            all(
                polled(1000, "http-1", WAITING, CONDITION, put, ""),
                calling(
                    900,
                    "appender",
                    stack(
                        "java.io.FileOutputStream.writeBytes ch.qos.logback.core.OutputStreamAppender.writeBytes:1 ch.qos.logback.core.AsyncAppenderBase$Worker.run:1")))),
        Arguments.of(
            "a pool that waits for itself",
            Activity.DEADLOCK,
            "shop.Quotes.combine:20",
            all(
                each(
                    2,
                    i ->
                        polled(
                            1000,
                            "quote-" + i,
                            WAITING,
                            FUTURE,
                            stack(GET, "shop.Quotes.combine:20", TASK),
                            "")),
                each(
                    5,
                    i ->
                        polled(
                            1000,
                            "http-" + i,
                            WAITING,
                            FUTURE,
                            stack(GET, "shop.Quotes.quote:15", REQUEST),
                            "")))),
        Arguments.of(
            "a holder that waits for a task that wants its lock",
            Activity.DEADLOCK,
            "shop.Cache.get:15",
            all(
                moving(0, "pool-2"),
                polled(
                    1000, "http-0", WAITING, FUTURE, stack(GET, "shop.Cache.get:15", REQUEST), ""),
                polled(
                    1000, "pool-1", BLOCKED, LEDGER, stack("shop.Cache.put:30", TASK), "http-0"))),
        Arguments.of(
            "initialisers that need each other, with no class named",
            Activity.DEADLOCK,
            "shop.A.<clinit>:6",
            all(
                polled(1000, "one", CLASS_INIT, "", stack("shop.A.<clinit>:6"), ""),
                polled(1000, "two", CLASS_INIT, "", stack("shop.B.<clinit>:6"), ""))),
        Arguments.of(
            "pinned carriers",
            Activity.DEADLOCK,
            "jdk.internal.vm.Continuation.run:251",
            each(
                2,
                i ->
                    polled(
                        1000,
                        "ForkJoinPool-1-worker-" + i,
                        WAITING,
                        "java.lang.VirtualThread",
                        carrier,
                        ""))),
        Arguments.of(
            "a blocked event loop",
            Activity.SLEEP,
            "shop.Api.retry:5",
            all(
                polled(
                    1000,
                    "loop",
                    TIMED_WAITING,
                    "",
                    stack(SLEEP, "shop.Api.retry:5", EVENT_LOOP),
                    ""))),
        Arguments.of(
            "permits that leaked",
            Activity.UNKNOWN,
            "shop.Gate.pass:5",
            each(
                3,
                i ->
                    polled(
                        1000,
                        "client" + i,
                        WAITING,
                        SEMAPHORE,
                        stack(PARK, "shop.Gate.pass:5"),
                        ""))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("unfinished")
  void waitsThatNeverEndHaveTheirRootWithinSevenSeconds(
      String name, Activity activity, String frame, List<TraceEvent> events) {
    Diagnosis diagnosis = only(all(clock(0, 7), events));

    assertThat(diagnosis.getActivity()).isEqualTo(activity);
    assertThat(diagnosis.getFrames()).first().isEqualTo(frame);
    assertThat(diagnosis.getSummary().contains("probably"))
        .isEqualTo(diagnosis.getEvidence() == Evidence.INFERRED);
  }

  @Test
  void waitersThatGiveUpBlameTheCallThatOnlySamplesShow() {
    Stack held = stack(HTTP, "shop.Orders.total:17", REQUEST);
    Diagnosis diagnosis =
        only(
            all(
                each(
                    8,
                    i ->
                        new ThreadSeen(
                            at(1000.0 * (i + 1)),
                            thread("http-9"),
                            Look.SAMPLE,
                            RUNNABLE,
                            "",
                            0,
                            held,
                            ThreadRef.NONE,
                            nanos(1000.0 * (i + 1)),
                            -1)),
                each(
                    3,
                    i ->
                        new Wait(
                            at(4500 + 1000 * i),
                            thread("http-" + i),
                            nanos(3000),
                            SpanKind.PARK,
                            CONDITION,
                            0,
                            ORDER,
                            nanos(3000),
                            ThreadRef.NONE))));

    assertThat(diagnosis.getFrames()).containsExactly("shop.Orders.total:17");
  }

  @Test
  void aConvoyHasAllItsThreadsAndOneRoot() {
    int waiters = 100_000;
    Diagnosis diagnosis =
        only(
            all(
                read(0, 3000, "t0", LOAD),
                each(
                    waiters,
                    i ->
                        finished(
                            1,
                            3000.1 + i / 100.0,
                            "t" + (i + 1),
                            SpanKind.MONITOR_ENTER,
                            LEDGER,
                            ENTER,
                            "t" + i))));

    assertThat(diagnosis.getThreads()).isEqualTo(waiters);
    assertThat(diagnosis.getFrames()).containsExactly("shop.Cache.get:15");
  }

  @Test
  void aReleaseNamesTheHolderAndItsLine() {
    Diagnosis diagnosis =
        only(
            all(
                Script.enter(0, "a", SpanKind.MONITOR_ENTER, LEDGER),
                new LockRelease(at(1499), thread("exporter"), Script.LOCK, Script.EXPORT),
                Script.entered(1500, "a", SpanKind.MONITOR_ENTER, Outcome.UNKNOWN)));

    assertThat(diagnosis.getSummary()).endsWith("exporter holds it in Export.run:7");
    assertThat(diagnosis.getFrames()).isEqualTo(Script.EXPORT.frames());
  }

  private static List<TraceEvent> dump(double millis, int waiters) {
    return all(
        dumped(millis, "holder", RUNNABLE, "", LOAD, "", 1),
        each(
            waiters,
            i -> dumped(millis, "waiter " + (char) ('a' + i), BLOCKED, LEDGER, ENTER, "holder", 1)),
        dumpEnd(millis));
  }

  @Test
  void oneDumpTakesThreeThreadsThatNothingShowsToHaveMovedOn() {
    assertThat(only(dump(1000, 3)).getSummary())
        .startsWith(
            "At one moment, 3 threads wait for shop.Ledger, whose holder reads from a socket in Cache.get:15");
    assertThat(Rig.of(dump(1000, 2)).view().diagnoses()).isEmpty();
    assertThat(Rig.of(all(dump(1000, 3), woken(1200, "waiter a"))).view().diagnoses()).isEmpty();
    assertThat(only(all(dump(1000, 1), dump(6000, 1))).getSummary()).contains("at least 5.0 s");
  }

  @Test
  void waitsBehindAPauseAreItsConsequenceButASlowCallIsNot() {
    List<TraceEvent> pause =
        all(gc(10_000, 12_000, SpanKind.GC_PAUSE), monitor(9990, 12_010, "a", "b"));
    Rig rig = Rig.of(pause);

    assertThat(rig.view().diagnoses())
        .singleElement()
        .satisfies(
            diagnosis -> {
              assertThat(diagnosis.getActivity()).isEqualTo(Activity.GC);
              assertThat(diagnosis.getRules()).contains("long_gc_pause", "long_monitor_wait");
            });
    assertThat(Rig.of(all(starved(0, 200), slowLoad(5000))).view().diagnoses())
        .extracting(Diagnosis::getActivity)
        .containsExactlyInAnyOrder(Activity.CPU, Activity.SOCKET);
  }

  @Test
  void waitsThatWereOverBeforeThePausesSetInAreNotTheirConsequence() {
    List<TraceEvent> events =
        all(
            gc(0, 5, SpanKind.GC_PAUSE),
            monitor(2000, 3300, "a", "b"),
            each(100, i -> gc(8000 + 100 * i, 8090 + 100 * i, SpanKind.GC_PAUSE)));

    assertThat(Rig.of(events).view().diagnoses())
        .extracting(Diagnosis::getActivity, Diagnosis::getFirstMicros)
        .containsExactlyInAnyOrder(
            tuple(Activity.GC, at(8000) / 1000), tuple(Activity.UNKNOWN, at(2000) / 1000));
  }

  @Test
  void aPoolThatIsHeldUpInEachOfARecordingsDumpsDoesNotRecoverBetweenThem() {
    List<TraceEvent> events = new ArrayList<>();
    for (int dump = 0; dump < 4; dump++) {
      double millis = 61_000.0 * dump;
      events.addAll(
          all(
              each(5, i -> dumped(millis, "http-" + i, RUNNABLE, "", SHIP, "", 7)),
              dumpEnd(millis)));
    }

    assertThat(Rig.of(events).incidents(Rule.WORKERS_HELD_UP))
        .extracting(Alert::getResolution)
        .containsExactly(Resolution.SOURCE_ENDED);
  }

  @Test
  void locksWithoutStacksAreDifferentRoots() {
    assertThat(
            Rig.of(
                    finished(0, 3000, "a", SpanKind.NATIVE_LOCK, "mutex", Stack.EMPTY, ""),
                    finished(0, 3500, "b", SpanKind.NATIVE_LOCK, "rwsem", Stack.EMPTY, ""))
                .view()
                .diagnoses())
        .hasSize(2);
  }

  @Test
  void partsOfARecordingInAnyOrderAreOneDiagnosis() {
    Rig rig = new Rig();
    rig.batch(
        Rig.ID,
        InputTopic.MONITOR,
        "later",
        0,
        Rig.byTopic(slowLoad(50_000)).get(InputTopic.MONITOR));
    rig.batch(
        Rig.ID,
        InputTopic.MONITOR,
        "earlier",
        0,
        Rig.byTopic(slowLoad(1000)).get(InputTopic.MONITOR));

    assertThat(rig.end(at(60_000)).view().diagnoses())
        .singleElement()
        .extracting(Diagnosis::getLostNanos)
        .isEqualTo(only(all(slowLoad(1000), slowLoad(50_000))).getLostNanos());
  }

  @Test
  void podsOfOneServiceShareAGroupKey() {
    Rig one = new Rig();
    Rig other = new Rig();
    one.header.setLabels(Map.of("service", "orders"));
    other.header.setLabels(Map.of("service", "orders", "pod", "2"));
    Diagnosis first = one.send(slowLoad(1000)).view().diagnoses().get(0);
    Diagnosis second = other.send(slowLoad(9000)).view().diagnoses().get(0);

    assertThat(second.getGroupKey()).isEqualTo(first.getGroupKey());
    assertThat(second.getId()).isNotEqualTo(first.getId());
  }

  @Test
  void forgettingASourceClosesItsDiagnosis() {
    Rig rig = new Rig().send(slowLoad(1000)).markAll(Mark.RESET, at(6000));

    assertThat(rig.diagnosisRecords)
        .last()
        .extracting(Diagnosis::getResolution)
        .isEqualTo(Resolution.REMOVED);
  }

  @Test
  void theUsersPackagesDecideTheFrames() {
    Stack call =
        stack(
            HTTP,
            "com.vendor.Client.get:1 shop.Api$$SpringCGLIB$$0.ship shop.Api.ship:21",
            REQUEST);
    Rig rig =
        new Rig(new RuleSettings(List.of(), List.of(), List.of(), List.of("shop."), List.of()));

    assertThat(
            rig.send(each(3, i -> read(0, 5000, "t" + i, call)))
                .view()
                .diagnoses()
                .get(0)
                .getFrames())
        .containsExactly("shop.Api.ship:21");
    assertThat(only(each(3, i -> read(0, 5000, "t" + i, call))).getFrames())
        .containsExactly("com.vendor.Client.get:1", "shop.Api.ship:21");
  }
}
