package dev.holdup.it.traces;

import static dev.holdup.it.traces.Traces.alerts;
import static dev.holdup.it.traces.Traces.etwEvent;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Small traces whose answers can be read off their text. */
class WrittenTracesTest {
  private static final String DOT_NET = "{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}";
  private static final String SPIDER_MONKEY = "{2C378EC2-8A64-4b48-9A41-3CA4506D06C5}";

  /** A blocking collection of 600 ms. HotSpot's is among the real recordings. */
  private static final Map<String, String> LONG_COLLECTIONS =
      Map.of(
          "openj9",
          """
          10:00:00.100000000  0x10 j9mm.474 Event GlobalGC start: globalcount=1
          10:00:00.700000000  0x10 j9mm.475 Event GlobalGC end: workstackoverflow=0
          """,
          "dotnet",
          etwEvent(DOT_NET, 9, 100, List.of("Reason=1", "Count=1"))
              + etwEvent(DOT_NET, 1, 101, List.of("Count=1", "Depth=2", "Reason=1", "Type=0"))
              + etwEvent(DOT_NET, 2, 699, List.of("Count=1", "Depth=2"))
              + etwEvent(DOT_NET, 3, 700, List.of()),
          "spidermonkey",
          etwEvent(SPIDER_MONKEY, 1012, 100, List.of())
              + etwEvent(SPIDER_MONKEY, 1013, 700, List.of()),
          "art",
          """
          main-100 (  100) [001] ...1 5.100000: tracing_mark_write: B|100|Explicit semispace GC
          main-100 (  100) [001] ...1 5.700000: tracing_mark_write: E|100
          """,
          "v8",
          """
          [{"ph":"X","cat":"v8","name":"MajorGC","pid":1,"tid":1,"ts":100000,"dur":600000}]
          """);

  @BeforeAll
  static void ingestEverything() {
    LONG_COLLECTIONS.forEach((runtime, trace) -> Traces.publish("long-gc-" + runtime, trace));
    Traces.publish(
        "manual-example",
        """
        {"event":"thread_start","timestamp":0,"thread_id":1,"name":"exporter"}
        {"event":"monitor_inflate","timestamp":5,"thread_id":2,"objmonitor_id":7,"class":"shop.Ledger"}
        {"event":"monitor_contended_enter","timestamp":10,"thread_id":2,"objmonitor_id":7,"stack":["shop.Orders.post"]}
        {"event":"monitor_contended_exited","timestamp":90,"thread_id":1,"objmonitor_id":7,"stack":["shop.Export.run"]}
        {"event":"monitor_contended_entered","timestamp":95,"thread_id":2,"objmonitor_id":7}
        {"event":"thread_park_begin","timestamp":100,"thread_id":2,"class":"java.util.concurrent.Semaphore$NonfairSync"}
        {"event":"thread_unpark","timestamp":150,"thread_id":1,"target_thread_id":2}
        {"event":"thread_park_end","timestamp":160,"thread_id":2,"return_code":"park_normal"}
        """);
    Traces.publish(
        "full-queue",
        """
        {"event":"thread_park_begin","timestamp":0,"thread_id":1,"thread_name":"poster",\
        "class":"java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",\
        "stack":["java.util.concurrent.ArrayBlockingQueue.put","shop.Orders.post"]}
        {"event":"thread_park_end","timestamp":1400000000,"thread_id":1}
        """);
    Traces.awaitProcessed();
  }

  static Set<String> runtimes() {
    return LONG_COLLECTIONS.keySet();
  }

  @ParameterizedTest
  @MethodSource("runtimes")
  void aLongBlockingCollectionIsACycleAndAPauseAndFiresOnlyLongGcPause(String runtime) {
    JsonNode report = Traces.report("long-gc-" + runtime);

    assertThat(report.at("/kinds/GC_CYCLE/count").asInt()).isEqualTo(1);
    assertThat(report.at("/gc/pauseNanos").asLong()).isEqualTo(600_000_000);
    assertThat(report.path("alerts").findValuesAsText("rule")).containsExactly("long_gc_pause");
    assertThat(alerts(report, "long_gc_pause").get(0).path("summary").asText()).contains("600 ms");
  }

  @Test
  void backPressureIsDescribedByWhatTheThreadWanted() {
    assertThat(Traces.report("full-queue").path("alerts").findValuesAsText("summary"))
        .containsExactly("poster waited 1.4 s for room in a queue in Orders.post");
  }

  @Test
  void theManualsExampleChargesTheExporterUntilItsRelease() {
    JsonNode report = Traces.report("manual-example");

    assertThat(report.path("locks")).hasSize(1);
    JsonNode lock = report.at("/locks/0");
    assertThat(lock.path("lockClass").asText()).isEqualTo("shop.Ledger");
    assertThat(lock.path("site").asText()).isEqualTo("shop.Orders.post");
    assertThat(lock.path("owners")).hasToString("[{\"thread\":\"exporter\",\"nanos\":80}]");
    assertThat(lock.at("/ownerStack/0").asText()).isEqualTo("shop.Export.run");
    assertThat(lock.path("unattributedNanos").asLong()).isEqualTo(5);
    assertThat(report.at("/kinds/PARK/totalNanos").asLong()).isEqualTo(60);
  }
}
