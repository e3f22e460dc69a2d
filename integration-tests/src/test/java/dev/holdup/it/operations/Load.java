package dev.holdup.it.operations;

import dev.holdup.avro.SpanKind;
import dev.holdup.it.Program;
import dev.holdup.it.operations.Workload.Total;
import dev.holdup.kafka.Cluster;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.publish.SourceOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Several workloads, published step by step on a thread of their own until they are stopped. */
final class Load {
  static final int SOURCES = 6;

  /** Six seconds' worth. Without a limit, a slow machine would fall ever further behind. */
  private static final int STEPS_PER_SPELL = 300;

  private final AtomicInteger stepsLeft = new AtomicInteger();

  private final Map<String, Workload> workloads = new TreeMap<>();
  private final CompletableFuture<Integer> steps;
  private volatile boolean stopping;

  /** With {@code stepLimit}, it repeats an earlier load as fast as it can. */
  Load(Cluster cluster, OptionalInt stepLimit) {
    steps =
        CompletableFuture.supplyAsync(
            () -> publish(cluster, stepLimit),
            task -> {
              Thread thread = new Thread(task, "load");
              thread.setDaemon(true);
              thread.start();
            });
  }

  /** Lets it run for another spell. */
  void resume() {
    stepsLeft.set(STEPS_PER_SPELL);
  }

  /** Returns the number of steps, once the job has processed them all. */
  int stop() {
    stopping = true;
    return steps.join();
  }

  /** By source id. Comes after {@link #stop}. */
  Map<String, Map<SpanKind, Total>> totals() {
    Map<String, Map<SpanKind, Total>> totals = new TreeMap<>();
    workloads.forEach((id, workload) -> totals.put(id, workload.totals()));
    return totals;
  }

  private int publish(Cluster cluster, OptionalInt stepLimit) {
    try (Publisher publisher = new Publisher(cluster)) {
      List<BatchingSink> sinks = new ArrayList<>();
      for (int source = 0; source < SOURCES; source++) {
        String id = "load-" + source;
        sinks.add(publisher.open(new SourceOptions(id, id, "test", Map.of(), false, false)));
        workloads.put(id, new Workload(sinks.get(source), source));
      }
      int step = 0;
      for (; stepLimit.isPresent() ? step < stepLimit.getAsInt() : !stopping; step++) {
        workloads.values().forEach(Workload::step);
        if (stepLimit.isEmpty()) {
          sinks.forEach(BatchingSink::flush);
          do {
            LockSupport.parkNanos(Workload.STEP_NANOS);
          } while (stepsLeft.decrementAndGet() < 0 && !stopping);
        }
      }
      sinks.forEach(BatchingSink::finish);
      publisher.awaitProcessed(Program.PATIENCE);
      return step;
    }
  }
}
