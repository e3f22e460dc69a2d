package dev.holdup.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.avro.plain.PlainSpan;
import dev.holdup.benchmarks.throughput.Input;
import dev.holdup.benchmarks.throughput.Stopwatch;
import dev.holdup.cli.local.EmbeddedRegistry;
import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.Topics;
import dev.holdup.kafka.WireFormat;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The job that a competent user of Flink would write: heap state, object reuse, no Kryo, and an
 * exactly-once sink with a checkpoint each second. Records cross the shuffle still encoded, and the
 * producer is tuned like Holdup's.
 */
final class FlinkJob {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int KEY_GROUPS = 128;
  private static final TypeInformation<Tuple2<String, byte[]>> KEY_AND_VALUE =
      Types.TUPLE(Types.STRING, Types.PRIMITIVE_ARRAY(Types.BYTE));

  private FlinkJob() {}

  /**
   * Runs once for each line that {@link FlinkContender} sends, and answers with the seconds and the
   * totals.
   */
  public static void main(String[] args) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String request; (request = requests.readLine()) != null; ) {
      String[] fields = request.split("\t");
      Cluster cluster =
          new Cluster(
              Map.of("bootstrap.servers", fields[0]), new EmbeddedRegistry(null), Topics.DEFAULT);
      double seconds =
          run(
              cluster,
              List.of(fields[1].split(",")),
              Boolean.parseBoolean(fields[2]),
              fields[3],
              Path.of(fields[4]));
      StringJoiner answer =
          new StringJoiner(" ").add(FlinkContender.ANSWER).add(Double.toString(seconds));
      Pairer.takeTotals()
          .byKind()
          .forEach((kind, sums) -> answer.add(kind + " " + sums.get(0) + " " + sums.get(1)));
      System.out.println(answer);
    }
  }

  private static double run(
      Cluster cluster, List<String> topics, boolean batches, String runId, Path folder)
      throws Exception {
    String spansTopic = FlinkContender.spansTopic(runId);
    byte[] prefix = WireFormat.prefix(cluster.registry(), spansTopic, PlainSpan.getClassSchema());
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(Input.PARTITIONS, settings(folder));
    flink.setMaxParallelism(KEY_GROUPS);
    flink
        .fromSource(source(cluster, topics, runId), WatermarkStrategy.noWatermarks(), "events")
        .keyBy(record -> record.f0, Types.STRING)
        .transform("pair", KEY_AND_VALUE, new Pairer(batches, prefix))
        .sinkTo(sink(cluster, spansTopic));
    JobClient job = flink.executeAsync(runId);
    CompletableFuture<?> ended = job.getJobExecutionResult();
    // A job that fails ends the wait for its commits.
    Thread waiting = Thread.currentThread();
    CompletableFuture<?> alarm = ended.whenComplete((result, failure) -> waiting.interrupt());
    double seconds;
    try {
      seconds = Stopwatch.secondsUntilCommitted(cluster, runId, topics);
    } finally {
      alarm.cancel(false);
      if (ended.isCompletedExceptionally()) {
        ended.join();
      }
      job.cancel().join();
      ended.exceptionally(cancellation -> null).join();
    }
    return seconds;
  }

  private static Configuration settings(Path folder) {
    return Configuration.fromMap(
        Map.of(
            "state.backend.type",
            "hashmap",
            "pipeline.object-reuse",
            "true",
            "pipeline.generic-types",
            "false",
            "execution.checkpointing.interval",
            "1s",
            "execution.checkpointing.dir",
            folder.toUri().toString(),
            "restart-strategy.type",
            "none",
            "pekko.ask.timeout",
            "5min",
            "rest.bind-address",
            LOOPBACK,
            "jobmanager.bind-host",
            LOOPBACK,
            "taskmanager.bind-host",
            LOOPBACK));
  }

  /** It commits its offsets when a checkpoint completes, which is what the stopwatch looks for. */
  private static KafkaSource<Tuple2<String, byte[]>> source(
      Cluster cluster, List<String> topics, String group) {
    Properties properties = new Properties();
    properties.putAll(Stopwatch.arm());
    return KafkaSource.<Tuple2<String, byte[]>>builder()
        .setBootstrapServers(cluster.bootstrapServers())
        .setTopics(topics)
        .setGroupId(group)
        .setProperties(properties)
        .setDeserializer(new EvenKeys())
        .build();
  }

  private static KafkaSink<Tuple2<String, byte[]>> sink(Cluster cluster, String topic) {
    return KafkaSink.<Tuple2<String, byte[]>>builder()
        .setBootstrapServers(cluster.bootstrapServers())
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix(topic)
        .setProperty(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, "600000")
        .setProperty(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4")
        .setProperty(ProducerConfig.BATCH_SIZE_CONFIG, String.valueOf(256 * 1024))
        .setProperty(ProducerConfig.LINGER_MS_CONFIG, "100")
        .setRecordSerializer(
            (span, context, timestamp) ->
                new ProducerRecord<>(topic, span.f0.getBytes(UTF_8), span.f1))
        .build();
  }

  /** Pads each source's id until Flink spreads the sources as evenly as Kafka does. */
  private static final class EvenKeys
      implements KafkaRecordDeserializationSchema<Tuple2<String, byte[]>> {
    private static final long serialVersionUID = 1;

    private final HashMap<String, String> keys = new HashMap<>();

    @Override
    public void deserialize(
        ConsumerRecord<byte[], byte[]> record, Collector<Tuple2<String, byte[]>> out) {
      String key =
          keys.computeIfAbsent(
              new String(record.key(), UTF_8), id -> padded(id, record.partition()));
      out.collect(Tuple2.of(key, record.value()));
    }

    private static String padded(String id, int subtask) {
      return KeyGroupRangeAssignment.assignKeyToParallelOperator(id, KEY_GROUPS, Input.PARTITIONS)
              == subtask
          ? id
          : padded(id + "+", subtask);
    }

    @Override
    public TypeInformation<Tuple2<String, byte[]>> getProducedType() {
      return KEY_AND_VALUE;
    }
  }
}
