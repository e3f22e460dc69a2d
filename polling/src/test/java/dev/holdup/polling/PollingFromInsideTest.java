package dev.holdup.polling;

import static java.lang.Thread.State.TIMED_WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.event.Stack;
import dev.holdup.polling.FakeThreads.Fake;
import dev.holdup.polling.Observation.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Twenty sweeps and two rounds a second, as in the agent. */
class PollingFromInsideTest {
  private static final long MILLI = 1_000_000;
  private static final String CACHE = "shop.Cache@2";
  private static final String[] SLEEP = {"java.lang.Thread.sleep", "shop.Refresher.run:8"};

  private final FakeThreads jvm = new FakeThreads();
  private final List<Observation> found = new ArrayList<>();
  private long nanoTime;
  private final ThreadPoller poller =
      ThreadPoller.fromInside(jvm, 2, () -> nanoTime, new HeapRoom(-1), found::add);
  private final Fake holder = jvm.start("holder").runs("shop.Cache.load:1");
  private final Fake waiter = jvm.start("waiter").runs("shop.Api.run:2");

  private void pass(long millis) throws IOException {
    for (long i = 0; i < millis / 50; i++) {
      nanoTime += 50 * MILLI;
      poller.sweep(jvm.lockWaiterIds());
      if (nanoTime % (500 * MILLI) == 0) {
        poller.round();
      }
    }
  }

  private List<Observation> found(Kind kind, Fake thread) {
    return found.stream()
        .filter(seen -> seen.kind() == kind && seen.thread().equals(thread.ref))
        .toList();
  }

  @Test
  void everyHoldOf200MillisecondsGetsItsHoldersStackWhereverTheRoundsFall() throws IOException {
    for (int hold = 0; hold < 200; hold++) {
      found.clear();
      holder.runs("shop.Cache.load:" + hold);
      waiter.blocksOn(CACHE, holder, "shop.Cache.get:3");
      pass(200);
      waiter.runs("shop.Api.run:2");
      pass(150);

      assertThat(found(Kind.AWAITS_LOCK, waiter))
          .extracting(Observation::ownerStack)
          .containsOnly(Stack.of("shop.Cache.load:" + hold));
    }
  }

  @Test
  void briefWaitsAreNotExaminedAndHideNoHoldOf200Milliseconds() throws IOException {
    Fake other = jvm.start("other");
    pass(1000);
    jvm.examinations = 0;
    for (int sweep = 0; sweep < 200; sweep++) {
      (sweep % 2 == 0 ? waiter : other).blocksOn(CACHE, holder, "shop.Cache.get:3");
      (sweep % 2 == 0 ? other : waiter).runs("shop.Api.run:2");
      pass(50);
    }
    assertThat(jvm.examinations).isLessThan(100);

    found.clear();
    other.runs("shop.Api.run:2");
    holder.runs("shop.Cache.load:7");
    waiter.blocksOn(CACHE, holder, "shop.Cache.get:3");
    pass(150);
    assertThat(found(Kind.AWAITS_LOCK, waiter))
        .extracting(Observation::ownerStack)
        .containsOnly(Stack.of("shop.Cache.load:7"));
  }

  @Test
  void aDeadlockHasTheTwoSamplesThatProveItBeforeTheNextRound() throws IOException {
    pass(1000);
    waiter.blocksOn(CACHE, holder, "shop.Cache.get:3");
    holder.blocksOn("shop.Stock@3", waiter, "shop.Stock.take:4");

    pass(150);
    assertThat(found(Kind.AWAITS_LOCK, waiter)).hasSize(2);
    assertThat(found(Kind.AWAITS_LOCK, holder)).hasSize(2);

    pass(10_000);
    assertThat(found(Kind.AWAITS_LOCK, waiter)).as("from then on, one a round").hasSize(22);
  }

  @Test
  void endlessContentionStopsTheJvmAtABoundedRate() throws IOException {
    List<Fake> crowd = IntStream.range(0, 16).mapToObj(i -> jvm.start("w" + i)).toList();
    for (int turn = 0; turn < 600; turn++) {
      crowd.forEach(thread -> thread.blocksOn(CACHE, holder, "shop.Cache.get:3"));
      pass(100);
    }

    int savedUp = 40;
    assertThat(jvm.stops).isBetween(4 * 60, savedUp + (4 + 2) * 60);
  }

  @Test
  void aBusyPoolCostsNothingUntilOneOfItsWorkersHangs() throws IOException {
    jvm.showsBlockers = true;
    holder.exits();
    waiter.exits();
    List<Fake> pool = IntStream.range(0, 300).mapToObj(i -> idles(jvm.start("w" + i))).toList();
    pass(3000);
    jvm.cpuReadings = 0;
    jvm.examinations = 0;
    for (int second = 0; second < 10; second++) {
      pool.forEach(worker -> idles(worker.uses(FakeThreads.REQUEST_NANOS)));
      pass(1000);
    }
    assertThat(jvm.cpuReadings + jvm.examinations).isZero();

    pool.get(299).callsNative("sun.nio.ch.Net.poll", "shop.Api.ship:21");
    pass(1500);
    assertThat(found(Kind.STANDS, pool.get(299))).hasSize(1);
  }

  private static Fake idles(Fake worker) {
    return worker.waitsOn(
        Thread.State.WAITING,
        "java.util.concurrent.locks.ConditionObject@1a",
        "jdk.internal.misc.Unsafe.park",
        "java.util.concurrent.ThreadPoolExecutor.getTask:1");
  }

  @Test
  void aTimerFallsSilentUntilItOversleeps() throws IOException {
    waiter.exits();
    for (int lap = 0; lap < 10; lap++) {
      holder.waitsOn(TIMED_WAITING, "", SLEEP);
      pass(5000 + 50 * lap);
    }
    assertThat(found(Kind.STANDS, holder)).hasSize(3);

    pass(3000);
    assertThat(found(Kind.STANDS, holder)).hasSize(4);
  }

  @Test
  void workersThatTimeOutOnOnePoolAgainAndAgainAreNoTimers() throws IOException {
    for (int lap = 0; lap < 10; lap++) {
      holder.waitsOn(TIMED_WAITING, "x.Bag@3", "x.Bag.borrow:1");
      waiter.waitsOn(TIMED_WAITING, "x.Bag@3", "x.Bag.borrow:1");
      pass(5000);
    }

    assertThat(found(Kind.STANDS, waiter)).hasSize(10);
  }

  @Test
  void aRepeatSaysWhoStandsAndSinceWhenWithoutStoppingTheJvm() throws IOException {
    holder.callsNative("sun.nio.ch.Net.poll", "shop.Api.ship:21");
    waiter.callsNative("sun.nio.ch.EPoll.wait", "io.netty.NioEventLoop.run:1");
    pass(60_000);
    found.clear();
    jvm.stops = 0;

    poller.repeat();

    assertThat(found).extracting(Observation::kind).containsExactly(Kind.STANDS, Kind.MOVES);
    assertThat(found.get(0).stack().frames()).contains("shop.Api.ship:21");
    assertThat(found.get(0).durationNanos()).isEqualTo(59_500 * MILLI);
    assertThat(jvm.stops).isZero();
  }
}
