package dev.holdup.it.dashboard;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.holdup.it.dashboard.Scenes.NOON;
import static dev.holdup.it.dashboard.Scenes.SECOND;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.avro.AllocationChange;
import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.it.Pipeline;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Panels that need events, or a configuration, which the shared scenes lack. */
class PanelsTest extends BrowserTest {
  private static final ThreadRef WORKER = new ThreadRef(1, 1, "worker");

  @Test
  void allocationsAreListedBySiteAndWhatWasFreedIsTakenOff() {
    Scenes.publish(
        "allocating",
        Map.of(),
        trace -> {
          trace.event(
              allocation(
                  AllocationChange.CREATED, "shop.Image", "shop.Thumbs.scale:9", 1, 3 << 20));
          trace.event(
              allocation(
                  AllocationChange.CREATED, "shop.Session", "shop.Login.open:4", 2, 2 << 20));
          trace.event(
              allocation(
                  AllocationChange.FINALIZED, "shop.Image", "shop.Thumbs.scale:9", 1, 3 << 20));
        });

    open("allocation?source=allocating");

    assertThat(panel("Allocations").locator("td.name"))
        .hasText(
            new String[] {
              "shop.Image", "shop.Thumbs.scale:9", "shop.Session", "shop.Login.open:4"
            });
    assertThat(panel("Allocations").locator("td.bar")).hasText(new String[] {"3 MiB", "2 MiB"});
    assertThat(panel("Not seen to be freed").locator("tbody tr").first())
        .hasText("shop.Session2 MiB");
  }

  @Test
  void theExecutorThatWasFullComesFirstThoughAnotherWasBusier() {
    Scenes.publish(
        "executing",
        Map.of(),
        trace -> {
          for (int second = 1; second <= 3; second++) {
            long nanos = NOON + second * SECOND;
            trace.event(
                new TraceEvent.ExecutorReading(
                    nanos, new ThreadRef(1, 1, "http-1"), 50, 40, 200, 0, 0, ExecutorKind.POOL));
            trace.event(
                new TraceEvent.ExecutorReading(
                    nanos,
                    new ThreadRef(1, 2, "mail-1"),
                    4,
                    4,
                    4,
                    10L * second,
                    second * SECOND,
                    ExecutorKind.POOL));
          }
        });

    open("waits?source=executing");

    assertThat(panel("Executors").locator("tbody td"))
        .hasText(
            new String[] {
              "mail-*executing", "4 of 4", "3 s", "30", "3 s",
              "http-*executing", "40 of 200", "–", "0", "–"
            });
    assertThat(panel("Time in an executor's queue").locator(".legend")).hasText("mail-*");
  }

  @Test
  void aDiagnosisOfGcHasThePausesAndTheHeapOnItsPage() {
    Scenes.publish(
        "leaking",
        Map.of(),
        trace -> {
          for (int second = 2; second < 100; second += 2) {
            long nanos = NOON + second * SECOND;
            trace.event(
                new TraceEvent.GcInterval(
                    nanos,
                    WORKER,
                    SECOND,
                    SpanKind.GC_PAUSE,
                    "Full",
                    "G1Full",
                    "Allocation Failure",
                    0,
                    GcMode.PAUSED));
            trace.event(new TraceEvent.HeapSize(nanos, WORKER, "", (long) second << 20, 100 << 20));
          }
        });
    open("gc?source=leaking");

    panel("Diagnoses that end in GC or a safepoint").locator(".sentence").click();

    assertThat(page.locator("h1")).containsText("Garbage collection");
    assertThat(panel("Pauses over time").locator("canvas")).isVisible();
    assertThat(panel("Heap size").locator(".legend")).containsText("heap used");
  }

  @Test
  void stacksAreFoldedAndMarkedByTheConfiguredPackages() {
    String yaml = "library-packages: [acme.platform.]\napplication-packages: [org.apache.mine.]";
    try (Pipeline pipeline = Pipeline.isolated(yaml)) {
      Map<String, Stack> stacks =
          Map.of(
              "shop.Orders.post:4",
              Stack.of(
                  "acme.platform.A.a:1",
                  "acme.platform.B.b:2",
                  "acme.platform.C.c:3",
                  "acme.platform.D.d:3",
                  "shop.Orders.post:4"),
              "org.apache.mine.Job.run:5",
              Stack.of(
                  "other.A.a:1",
                  "other.B.b:2",
                  "other.C.c:3",
                  "other.D.d:4",
                  "org.apache.mine.Job.run:5"));
      stacks.forEach(
          (own, stack) -> {
            String source = own.substring(0, 3);
            JsonNode report =
                pipeline.publish(
                    source,
                    trace ->
                        trace.event(
                            new TraceEvent.Wait(
                                NOON,
                                WORKER,
                                SECOND,
                                SpanKind.MONITOR_ENTER,
                                "shop.Ledger",
                                7,
                                stack,
                                -1,
                                ThreadRef.NONE)));

            open(
                pipeline.instance().url(),
                "incident?source=" + source + "&id=" + report.at("/alerts/0/id").asText());

            assertThat(panel("Waiting").locator(".own")).hasText(own);
            assertThat(panel("Waiting").locator("summary")).containsText("3 frames in");
          });
      page.navigate("about:blank");
    }
  }

  private static TraceEvent allocation(
      AllocationChange change, String className, String site, long address, long bytes) {
    return new TraceEvent.Allocation(
        NOON + SECOND, WORKER, change, className, site, address, bytes, -1);
  }
}
