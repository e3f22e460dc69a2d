package dev.holdup.benchmarks.soak;

import dev.holdup.benchmarks.common.Pipeline;
import dev.holdup.benchmarks.throughput.Shape;
import dev.holdup.benchmarks.throughput.SimulatedJvm;
import dev.holdup.benchmarks.throughput.Totals;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.publish.SourceOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Live simulated sources that start together, share a label and keep up with the clock. */
final class Fleet {
  static final int SOURCES = 10;

  private final String name;
  private final int eventsPerSecondEach;
  private final long startMillis = System.currentTimeMillis();
  private final Totals expected = new Totals();
  private final List<SimulatedJvm> jvms = new ArrayList<>();
  private final List<BatchingSink> sinks = new ArrayList<>();
  private long sentEach;

  Fleet(Publisher publisher, String name, int eventsPerSecond) {
    this.name = name;
    eventsPerSecondEach = Math.max(1, eventsPerSecond / SOURCES);
    Shape shape = Shape.live(SOURCES, eventsPerSecondEach);
    SimulatedJvm.Code code = new SimulatedJvm.Code(shape);
    for (int number = 0; number < SOURCES; number++) {
      String id = name + "-" + number;
      jvms.add(
          new SimulatedJvm(
              shape, code, id.hashCode(), TimeUnit.MILLISECONDS.toNanos(startMillis), expected));
      BatchingSink sink =
          publisher.open(
              new SourceOptions(id, id, "simulated", Map.of("fleet", name), true, false));
      sink.wallClock(0);
      sinks.add(sink);
    }
  }

  /** Publishes what has happened since the last call, and returns how many events that was. */
  long catchUp() {
    long due = (System.currentTimeMillis() - startMillis) * eventsPerSecondEach / 1000 - sentEach;
    for (int source = 0; source < SOURCES; source++) {
      for (long count = 0; count < due; count++) {
        sinks.get(source).event(jvms.get(source).next());
      }
      sinks.get(source).flush();
    }
    sentEach += due;
    return due * SOURCES;
  }

  void finish() {
    sinks.forEach(BatchingSink::finish);
  }

  void checkTotals(Pipeline pipeline) {
    Totals stored = pipeline.totals("label=fleet=" + name);
    if (!stored.equals(expected)) {
      throw new IllegalStateException(name + " has " + stored + " instead of " + expected);
    }
  }
}
