package dev.holdup.benchmarks.latency;

import dev.holdup.avro.Alert;
import dev.holdup.avro.SpanKind;
import dev.holdup.benchmarks.common.Pipeline;
import dev.holdup.cli.local.ScratchFolder;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.Topics;
import dev.holdup.kafka.WireFormat;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.publish.SourceOptions;
import dev.holdup.topology.aggregate.Distribution;
import dev.holdup.wire.AvroRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Times how long {@code holdup up} takes from the publishing of a long wait until a consumer reads
 * its committed alert, while other sources keep the job busy. Properties: {@code rate} (2,700,000
 * events/s), {@code alerts} (2 a second), {@code warmUpSeconds} (45) and {@code seconds} (100).
 */
public final class LatencyBenchmark {
  private static final int RATE = Integer.getInteger("rate", 2_700_000);
  private static final int WARM_UP_SECONDS = Integer.getInteger("warmUpSeconds", 45);
  private static final int SECONDS = Integer.getInteger("seconds", 100);
  private static final int PROBES_PER_SECOND = Integer.getInteger("alerts", 2);
  private static final int PROBES = (WARM_UP_SECONDS + SECONDS) * PROBES_PER_SECOND;
  private static final int PROBE_SOURCES = 20;
  private static final long WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
  private static final String LOCK_CLASS = "probe.Lock";
  private static final Pattern PROBE = Pattern.compile(Pattern.quote(LOCK_CLASS) + "(\\d+)");

  private LatencyBenchmark() {}

  public static void main(String[] args) throws Exception {
    Load load = new Load(RATE);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (ScratchFolder data = new ScratchFolder();
        Pipeline pipeline = new Pipeline(data.path(), "");
        Publisher loadPublisher = pipeline.publisher();
        Publisher probePublisher = pipeline.publisher()) {
      Future<Map<Integer, Long>> consuming = threads.submit(() -> consume(pipeline.cluster()));
      Future<long[]> probing = threads.submit(() -> probe(probePublisher));
      long startNanos = System.nanoTime();
      long events = load.send(loadPublisher, Duration.ofSeconds(WARM_UP_SECONDS + SECONDS));
      double sendingSeconds = (double) (System.nanoTime() - startNanos) / 1e9;
      loadPublisher.awaitProcessed(Pipeline.PATIENCE);
      double processingSeconds = (double) (System.nanoTime() - startNanos) / 1e9;
      long[] publishedNanos = probing.get();
      Distribution delays = new Distribution();
      consuming
          .get(Pipeline.PATIENCE.toSeconds(), TimeUnit.SECONDS)
          .forEach(
              (probe, consumedNanos) -> {
                if (probe >= WARM_UP_SECONDS * PROBES_PER_SECOND) {
                  delays.add(consumedNanos - publishedNanos[probe]);
                }
              });
      checkAnalysed(pipeline, events);
      System.out.printf(
          "Load: %,.0f events/s published; all processed %.1f s after the last%n",
          (double) events / sendingSeconds, processingSeconds - sendingSeconds);
      System.out.printf(
          "Event published to alert consumed, %d alerts: p50 %.0f ms, p99 %.0f ms (target: 500)%n",
          delays.count(),
          (double) delays.quantile(0.5) / 1e6,
          (double) delays.quantile(0.99) / 1e6);
    } finally {
      threads.shutdownNow();
    }
  }

  /** A replay that the job took for duplicates would be no load. 56% of events finish a span. */
  private static void checkAnalysed(Pipeline pipeline, long events) {
    long spans = pipeline.get("spans").at("/all/count").asLong();
    if (spans < events / 2) {
      throw new IllegalStateException(events + " events gave only " + spans + " spans");
    }
  }

  /** Each wait is for a lock class of its own, and so opens an incident of its own. */
  private static long[] probe(Publisher publisher) throws InterruptedException {
    List<BatchingSink> sinks = new ArrayList<>();
    for (int number = 0; number < PROBE_SOURCES; number++) {
      String id = "probe-" + number;
      sinks.add(publisher.open(new SourceOptions(id, id, "simulated", Map.of(), true, false)));
      sinks.get(number).wallClock(0);
    }
    SplittableRandom random = new SplittableRandom(0);
    long slotNanos = TimeUnit.SECONDS.toNanos(1) / PROBES_PER_SECOND;
    long startNanos = System.nanoTime();
    long[] publishedNanos = new long[PROBES];
    for (int probe = 0; probe < PROBES; probe++) {
      // Anywhere in its slot, so as not to keep step with the job's commits.
      TimeUnit.NANOSECONDS.sleep(
          startNanos + probe * slotNanos + random.nextLong(slotNanos) - System.nanoTime());
      publishedNanos[probe] = System.nanoTime();
      BatchingSink sink = sinks.get(probe % PROBE_SOURCES);
      sink.event(
          new Wait(
              TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()),
              new ThreadRef(0, 1, "worker"),
              WAIT_NANOS,
              SpanKind.MONITOR_ENTER,
              LOCK_CLASS + probe,
              probe + 1L,
              Stack.of(List.of("probe.Worker.run:1")),
              -1,
              ThreadRef.NONE));
      sink.flush();
    }
    publisher.flush();
    return publishedNanos;
  }

  /** Returns when each probe's first alert was read. */
  private static Map<Integer, Long> consume(Cluster cluster) {
    Map<Integer, Long> consumedNanos = new HashMap<>();
    WireFormat wire = new WireFormat(cluster.registry(), Alert.getClassSchema());
    AvroRecords records = new AvroRecords();
    try (KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(
            cluster.clientProperties(
                Map.of(
                    ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest")),
            new StringDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(cluster.topics().output(Topics.Output.ALERTS)).stream()
              .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
              .toList());
      while (consumedNanos.size() < PROBES) {
        for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
          Alert alert = records.read(Alert.class, wire.open(record.value(), record.headers()));
          Matcher probe = PROBE.matcher(alert.getSubject());
          if (probe.find()) {
            consumedNanos.putIfAbsent(Integer.valueOf(probe.group(1)), System.nanoTime());
          }
        }
      }
    }
    return consumedNanos;
  }
}
