package dev.holdup.topology;

import static dev.holdup.topology.Script.CONDITION;
import static dev.holdup.topology.Script.EXPORT;
import static dev.holdup.topology.Script.LEDGER;
import static dev.holdup.topology.Script.LOCK;
import static dev.holdup.topology.Script.POST;
import static dev.holdup.topology.Script.REENTRANT;
import static dev.holdup.topology.Script.SEMAPHORE;
import static dev.holdup.topology.Script.at;
import static dev.holdup.topology.Script.begin;
import static dev.holdup.topology.Script.end;
import static dev.holdup.topology.Script.enter;
import static dev.holdup.topology.Script.entered;
import static dev.holdup.topology.Script.gc;
import static dev.holdup.topology.Script.monitor;
import static dev.holdup.topology.Script.nanos;
import static dev.holdup.topology.Script.park;
import static dev.holdup.topology.Script.round;
import static dev.holdup.topology.Script.sample;
import static dev.holdup.topology.Script.thread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.Alert;
import dev.holdup.avro.AllocationChange;
import dev.holdup.avro.CompilationResult;
import dev.holdup.avro.Diagnosis;
import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.InliningDecision;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SeenState;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.InputTopic;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Allocation;
import dev.holdup.event.TraceEvent.AllocationSample;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.ExecutorReading;
import dev.holdup.event.TraceEvent.HeapAfterGc;
import dev.holdup.event.TraceEvent.Inlining;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.event.TraceEvent.LockRelease;
import dev.holdup.event.TraceEvent.Unpark;
import dev.holdup.event.TraceEvent.WaitSum;
import dev.holdup.kafka.Topics;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.Table;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Final totals, incidents and diagnoses depend only on the events. */
class DeterminismTest {
  private static final double END_MILLIS = 1_000_000;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void anySplitInterleavingRepeatAndRestartGivesTheSameResult(int seed) {
    Random random = new Random(seed);
    List<TraceEvent> events = Stage.all(recording(random), outages(random));
    Rig whole = new Rig().send(events).end(at(END_MILLIS));
    assertThat(whole.view().incidents().stream().map(Alert::getRule).distinct().count())
        .as("rules that the recording fires")
        .isGreaterThanOrEqualTo(8);

    assertThat(whole.view().diagnoses().stream().map(Diagnosis::getActivity).distinct())
        .as("activities that it has diagnoses of")
        .hasSizeGreaterThanOrEqualTo(3);

    Rig split = new Rig();
    Map<InputTopic, List<TraceEvent>> byTopic = Rig.byTopic(events);
    Map<InputTopic, Integer> sent = new EnumMap<>(InputTopic.class);
    List<InputTopic> unfinished = new ArrayList<>(byTopic.keySet());
    while (!unfinished.isEmpty()) {
      InputTopic inputTopic = unfinished.get(random.nextInt(unfinished.size()));
      List<TraceEvent> ofTopic = byTopic.get(inputTopic);
      int done = sent.getOrDefault(inputTopic, 0);
      int from = Math.max(0, done - (random.nextInt(10) == 0 ? random.nextInt(20) : 0));
      int to = Math.min(ofTopic.size(), done + 1 + random.nextInt(random.nextBoolean() ? 3 : 60));
      split.batch(Rig.ID, inputTopic, "chunk", from, ofTopic.subList(from, to));
      sent.put(inputTopic, to);
      if (to == ofTopic.size()) {
        unfinished.remove(inputTopic);
      }
      if (random.nextInt(3) == 0) {
        split.partition.save();
        if (random.nextBoolean()) {
          split.restart();
        }
      }
    }
    split.end(at(END_MILLIS));

    assertThat(totals(split)).containsExactlyEntriesOf(totals(whole));
    assertThat(incidents(split)).containsExactlyElementsOf(incidents(whole));
    assertThat(diagnoses(split)).containsExactlyElementsOf(diagnoses(whole));
    assertThat(split.spans).containsExactlyInAnyOrderElementsOf(whole.spans);
    for (Topics.Output topic :
        List.of(Topics.Output.STATS, Topics.Output.CONTENTION, Topics.Output.GC)) {
      assertThat(split.latest.get(topic)).isEqualTo(whole.latest.get(topic));
    }
  }

  @Test
  void dumpsInAnyOrderGiveTheSameIncidents() {
    List<List<TraceEvent>> chunks =
        IntStream.range(0, 4)
            .mapToObj(
                chunk ->
                    List.<TraceEvent>of(
                        monitor(chunk * 70_000, chunk * 70_000 + 300, "a", "b"),
                        monitor(
                            chunk * 70_000 + chunk * 8000 + 400,
                            chunk * 70_000 + chunk * 8000 + 900,
                            "a",
                            "b")))
            .toList();
    Set<List<String>> results = new HashSet<>();
    for (List<Integer> order :
        List.of(List.of(0, 1, 2, 3), List.of(3, 2, 1, 0), List.of(2, 3, 0, 1, 2))) {
      Rig rig = new Rig();
      for (int chunk : order) {
        rig.batch(Rig.ID, InputTopic.MONITOR, "chunk" + chunk, 0, chunks.get(chunk));
        rig.end(at(chunk * 70_000 + 69_000));
      }
      results.add(
          rig.view().incidents().stream()
              .map(
                  alert ->
                      alert.getFirstMicros()
                          + " "
                          + alert.getLastMicros()
                          + " "
                          + alert.getResolution()
                          + " "
                          + alert.getSummary())
              .toList());
    }
    assertThat(results).hasSize(1);
    assertThat(results.iterator().next()).hasSize(3);
  }

  static Map<String, String> totals(Rig rig) {
    Map<String, String> rows = new TreeMap<>();
    Digest digest = rig.totals();
    for (Table table : Table.values()) {
      digest
          .rows(table)
          .forEach(
              (key, series) ->
                  rows.put(
                      table + " " + key,
                      List.of(
                              series.count(),
                              series.total(),
                              series.secondary(),
                              series.max(),
                              series.quantile(0.5),
                              series.examples())
                          .toString()));
    }
    rig.quality().forEach((counter, count) -> rows.put(counter, count.toString()));
    rows.remove("duplicateEvents");
    return rows;
  }

  /** Only the number of records written may differ. */
  static List<Alert> incidents(Rig rig) {
    return rig.view().incidents().stream()
        .map(alert -> Alert.newBuilder(alert).setRevision(0).build())
        .toList();
  }

  private static List<Diagnosis> diagnoses(Rig rig) {
    List<Diagnosis> diagnoses = rig.view().diagnoses();
    diagnoses.forEach(diagnosis -> diagnosis.setRevision(0));
    return diagnoses;
  }

  /** Every kind of evidence, on few threads, with no regard for whether it fits together. */
  private static List<TraceEvent> outages(Random random) {
    List<Stack> stacks =
        List.of(
            Stage.stack(Stage.HTTP, "shop.Api.ship:21", Stage.REQUEST),
            Stage.stack(Stage.GET, "shop.Quotes.combine:20", Stage.TASK),
            Stage.stack(Stage.BORROW, "shop.Orders.post:40", Stage.REQUEST),
            Stage.stack(Stage.SLEEP, "shop.Orders.post:44", Stage.TASK),
            Stage.stack("shop.Orders.post:43", Stage.REQUEST));
    List<SeenState> states =
        List.of(
            SeenState.RUNNABLE,
            SeenState.WAITING,
            SeenState.WAITING,
            SeenState.TIMED_WAITING,
            SeenState.BLOCKED);
    List<SpanKind> kinds =
        List.of(
            SpanKind.SOCKET_READ,
            SpanKind.PARK,
            SpanKind.PARK,
            SpanKind.SLEEP,
            SpanKind.MONITOR_ENTER);
    List<TraceEvent> events = new ArrayList<>();
    for (double now = 10_000;
        now < END_MILLIS - 100_000;
        now += random.nextInt(80) == 0 ? 70_000 : random.nextInt(700)) {
      double millis = now;
      String thread = "http-" + random.nextInt(4);
      String owner = random.nextBoolean() ? "" : "http-" + random.nextInt(4);
      int place = random.nextInt(stacks.size());
      events.addAll(
          switch (random.nextInt(12)) {
            case 0, 1 ->
                Stage.all(
                    Stage.polled(now, thread, states.get(place), LEDGER, stacks.get(place), owner),
                    Stage.moving(now + random.nextInt(9000), thread));
            case 2, 3, 4 ->
                Stage.all(
                    Stage.finished(
                        now - random.nextInt(5000),
                        now,
                        thread,
                        kinds.get(place),
                        LEDGER,
                        stacks.get(place),
                        owner));
            case 5, 6 ->
                Stage.all(Stage.sampled(now, thread, stacks.get(random.nextBoolean() ? 0 : 4)));
            case 7 -> Stage.all(Stage.woken(now, thread));
            case 8 ->
                Stage.all(
                    Stage.each(
                        4,
                        i ->
                            Stage.dumped(
                                millis,
                                "http-" + i,
                                states.get(place),
                                LEDGER,
                                stacks.get(place),
                                owner,
                                1)),
                    Stage.dumpEnd(now));
            case 9 -> random.nextInt(20) == 0 ? Stage.starved(now, 200) : List.of();
            case 10 ->
                Stage.all(
                    new ExecutorReading(
                        at(now),
                        Script.thread("http-0"),
                        4,
                        4,
                        4,
                        place % 2,
                        1000,
                        ExecutorKind.POOL),
                    new WaitSum(
                        at(now),
                        ThreadRef.NONE,
                        1_000_000_000,
                        SpanKind.MONITOR_ENTER,
                        "",
                        Stack.EMPTY,
                        1000),
                    new AllocationSample(
                        at(now), ThreadRef.NONE, stacks.get(place), random.nextInt(1 << 20)));
            default ->
                Stage.all(
                    new HeapAfterGc(at(now), ThreadRef.NONE, random.nextInt(1 << 27), 1 << 27));
          });
    }
    return events;
  }

  static List<TraceEvent> recording(Random random) {
    List<TraceEvent> events = new ArrayList<>();
    double now = 0;
    while (now < END_MILLIS - 100_000) {
      now += random.nextInt(60) == 0 ? random.nextInt(90_000) : random.nextInt(300);
      String thread = "t" + random.nextInt(4);
      String other = "t" + random.nextInt(4);
      double length = random.nextInt(12) == 0 ? random.nextInt(6000) : random.nextInt(100);
      switch (random.nextInt(14)) {
        case 0 -> events.add(begin(now, thread, "f" + random.nextInt(3)));
        case 1 -> events.add(end(now, thread, random.nextBoolean() ? "" : "f" + random.nextInt(3)));
        case 2, 3 -> events.add(monitor(now - length, now, thread, other));
        case 4 ->
            events.add(
                park(
                    now - length,
                    now,
                    List.of(REENTRANT, SEMAPHORE, CONDITION).get(random.nextInt(3)),
                    POST,
                    random.nextBoolean() ? -1 : 50));
        case 5 ->
            events.addAll(
                List.of(
                    enter(now, "open-" + thread, SpanKind.PARK, REENTRANT),
                    entered(now + length, "open-" + thread, SpanKind.PARK, Outcome.PARK_NORMAL)));
        case 6 -> events.add(new Unpark(at(now), thread(thread), thread("open-" + other), EXPORT));
        case 7 ->
            events.addAll(
                List.of(
                    sample(now, "t0", LEDGER, "t1", (long) now / 9000),
                    sample(now, "t1", LEDGER, other, (long) now / 9000),
                    round(now)));
        case 8 ->
            events.add(
                gc(
                    now - length,
                    now,
                    List.of(SpanKind.GC_PAUSE, SpanKind.GC_STALL, SpanKind.SAFEPOINT)
                        .get(random.nextInt(3))));
        case 9 ->
            events.add(
                new Inlining(
                    at(now),
                    thread("C2"),
                    (long) now / 3000,
                    "a.A.f",
                    "a.B.g",
                    InliningDecision.REFUSED,
                    "too big",
                    1));
        case 10 ->
            events.add(
                new Compilation(
                    at(now),
                    thread("C2"),
                    nanos(length),
                    (long) now / 3000,
                    "a.A.m" + random.nextInt(3),
                    4,
                    CompilationResult.SUCCEEDED,
                    10,
                    0));
        case 11 ->
            events.add(
                new Allocation(
                    at(now),
                    thread(thread),
                    AllocationChange.values()[random.nextInt(3)],
                    "C" + random.nextInt(2),
                    "s",
                    1 + random.nextInt(5),
                    random.nextInt(50) - 1,
                    0));
        case 12 ->
            events.add(
                new Interval(
                    at(now),
                    thread(thread),
                    nanos(length),
                    SpanKind.WORK_RUN,
                    "flush",
                    Stack.EMPTY));
        default -> events.add(new LockRelease(at(now), thread(thread), LOCK, EXPORT));
      }
    }
    return events;
  }
}
