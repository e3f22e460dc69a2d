package dev.holdup.benchmarks.throughput;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdup.avro.SpanKind;
import dev.holdup.avro.plain.Phase;
import dev.holdup.avro.plain.PlainEvent;
import dev.holdup.avro.plain.PlainSpan;
import dev.holdup.kafka.WireFormat;
import dev.holdup.topology.store.Level;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroRecords;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The job that a competent user of Kafka Streams would write: one Avro event per record, cached
 * in-memory stores, exactly-once, pairing per thread, a histogram per name and window, and a record
 * per span. Its producer and its commit interval are tuned like Holdup's. It has no blame, rules,
 * examples or roll-ups.
 */
final class StreamsBaseline implements Contender {
  private static final String OPEN = "open";
  private static final String HISTOGRAMS = "histograms";
  private static final int PREFIX_BYTES = 5;

  /** Count, total and max, then a counter for each power of two. */
  private static final int SUMS_BYTES = 3 * Long.BYTES;

  private static final int BUCKETS = 40;

  @Override
  public String name() {
    return "Kafka Streams";
  }

  @Override
  public Result run(Input input, String runId, Path folder) throws Exception {
    String spansTopic = runId + ".spans";
    input.createTopic(spansTopic);
    byte[] prefix =
        WireFormat.prefix(input.cluster().registry(), spansTopic, PlainSpan.getClassSchema());
    Topology topology =
        new Topology()
            .addSource(
                "events", new StringDeserializer(), new ByteArrayDeserializer(), input.plainTopic())
            .addProcessor("pair", () -> new Pairer(prefix), "events")
            .addStateStore(store(OPEN), "pair")
            .addStateStore(store(HISTOGRAMS), "pair")
            .addSink(
                "spans", spansTopic, new StringSerializer(), new ByteArraySerializer(), "pair");
    Map<String, Object> properties =
        input
            .cluster()
            .clientProperties(
                Map.of(
                    StreamsConfig.APPLICATION_ID_CONFIG,
                    runId,
                    StreamsConfig.STATE_DIR_CONFIG,
                    folder.toString(),
                    StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                    StreamsConfig.EXACTLY_ONCE_V2,
                    StreamsConfig.NUM_STREAM_THREADS_CONFIG,
                    Input.PARTITIONS,
                    StreamsConfig.MAX_TASK_IDLE_MS_CONFIG,
                    -1,
                    StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
                    2000,
                    StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG,
                    64 << 20,
                    StreamsConfig.producerPrefix(ProducerConfig.COMPRESSION_TYPE_CONFIG),
                    "lz4",
                    StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG),
                    256 * 1024));
    properties.put(StreamsConfig.RECEIVE_BUFFER_CONFIG, -1);
    properties.put(StreamsConfig.SEND_BUFFER_CONFIG, -1);
    Stopwatch.arm()
        .forEach((name, value) -> properties.put(StreamsConfig.mainConsumerPrefix(name), value));
    try (KafkaStreams streams = new KafkaStreams(topology, new StreamsConfig(properties))) {
      streams.start();
      double seconds =
          Stopwatch.secondsUntilCommitted(input.cluster(), runId, List.of(input.plainTopic()));
      Totals totals = new Totals();
      try (KeyValueIterator<String, byte[]> all =
          streams
              .store(
                  StoreQueryParameters.fromNameAndType(
                      HISTOGRAMS, QueryableStoreTypes.<String, byte[]>keyValueStore()))
              .all()) {
        all.forEachRemaining(
            entry ->
                totals.add(
                    SpanKind.values()[Integer.parseInt(entry.key.split("/")[2])],
                    ByteBuffer.wrap(entry.value).getLong(0),
                    ByteBuffer.wrap(entry.value).getLong(8)));
      }
      return new Result(seconds, totals);
    }
  }

  private static StoreBuilder<KeyValueStore<String, byte[]>> store(String name) {
    return Stores.keyValueStoreBuilder(
            Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.ByteArray())
        .withCachingEnabled();
  }

  private static final class Pairer extends ContextualProcessor<String, byte[], String, byte[]> {
    private final AvroRecords records = new AvroRecords();
    private final byte[] prefix;
    private @Nullable KeyValueStore<String, byte[]> open;
    private @Nullable KeyValueStore<String, byte[]> histograms;

    Pairer(byte[] prefix) {
      this.prefix = prefix;
    }

    @Override
    public void init(ProcessorContext<String, byte[]> context) {
      super.init(context);
      open = context.getStateStore(OPEN);
      histograms = context.getStateStore(HISTOGRAMS);
    }

    @Override
    public void process(Record<String, byte[]> record) {
      PlainEvent event =
          records.read(PlainEvent.class, new AvroInput(record.value(), PREFIX_BYTES));
      if (event.getPhase() == Phase.COMPLETE) {
        span(record, event, event.getName(), event.getDurationNanos());
        return;
      }
      // A thread's open begins, innermost first: time, length of the name, name.
      String key = record.key() + "/" + event.getThreadId();
      byte[] stack = Objects.requireNonNullElse(requireNonNull(open).get(key), new byte[0]);
      if (event.getPhase() == Phase.BEGIN) {
        byte[] name = event.getName().getBytes(UTF_8);
        open.put(
            key,
            ByteBuffer.allocate(Long.BYTES + 1 + name.length + stack.length)
                .putLong(event.getTimeNanos())
                .put((byte) name.length)
                .put(name)
                .put(stack)
                .array());
      } else if (stack.length > 0) {
        int nameStart = Long.BYTES + 1;
        int nameEnd = nameStart + stack[Long.BYTES];
        open.put(key, Arrays.copyOfRange(stack, nameEnd, stack.length));
        span(
            record,
            event,
            new String(stack, nameStart, nameEnd - nameStart, UTF_8),
            event.getTimeNanos() - ByteBuffer.wrap(stack).getLong());
      }
    }

    private void span(Record<String, byte[]> record, PlainEvent end, String name, long nanos) {
      String key =
          record.key()
              + "/"
              + Level.windowAt(end.getTimeNanos())
              + "/"
              + end.getKind()
              + "/"
              + name;
      byte[] before = requireNonNull(histograms).get(key);
      ByteBuffer histogram =
          ByteBuffer.wrap(
              before == null ? new byte[SUMS_BYTES + BUCKETS * Integer.BYTES] : before.clone());
      int bucket =
          SUMS_BYTES
              + Math.min(BUCKETS - 1, Long.SIZE - Long.numberOfLeadingZeros(nanos)) * Integer.BYTES;
      histogram
          .putLong(0, histogram.getLong(0) + 1)
          .putLong(8, histogram.getLong(8) + nanos)
          .putLong(16, Math.max(histogram.getLong(16), nanos))
          .putInt(bucket, histogram.getInt(bucket) + 1);
      histograms.put(key, histogram.array());
      context()
          .forward(
              record.withValue(
                  records.write(
                      prefix,
                      new PlainSpan(
                          end.getTimeNanos(), end.getThreadId(), end.getKind(), name, nanos))));
    }
  }
}
