package dev.holdup.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.avro.SpanKind;
import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.throughput.Contender;
import dev.holdup.benchmarks.throughput.Input;
import dev.holdup.benchmarks.throughput.Totals;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link FlinkJob} in a JVM of its own, because Flink's connector needs an older Kafka client
 * than the broker does.
 */
public abstract class FlinkContender implements Contender {
  static final String ANSWER = "finished";

  private static @Nullable Child flink;

  /** Reads one event per record. */
  public static final class OnEvents extends FlinkContender {
    public OnEvents() {
      super(false);
    }
  }

  /** Reads Holdup's batches, with Holdup's decoder. */
  public static final class OnBatches extends FlinkContender {
    public OnBatches() {
      super(true);
    }
  }

  private final boolean batches;

  private FlinkContender(boolean batches) {
    this.batches = batches;
  }

  static String spansTopic(String runId) {
    return runId + ".spans";
  }

  @Override
  public String name() {
    return batches ? "Flink on batches" : "Flink on events";
  }

  @Override
  public Result run(Input input, String runId, Path folder) throws Exception {
    input.createTopic(spansTopic(runId));
    String topics =
        batches ? String.join(",", input.cluster().topics().inputs()) : input.plainTopic();
    flink()
        .process()
        .outputWriter(UTF_8)
        .append(
            String.join(
                "\t",
                input.cluster().bootstrapServers(),
                topics,
                Boolean.toString(batches),
                runId,
                folder + "\n"))
        .flush();
    String[] fields = flink().awaitLine(ANSWER + " ").split(" ");
    Totals totals = new Totals();
    for (int i = 2; i < fields.length; i += 3) {
      totals.add(
          SpanKind.valueOf(fields[i]),
          Long.parseLong(fields[i + 1]),
          Long.parseLong(fields[i + 2]));
    }
    return new Result(Double.parseDouble(fields[1]), totals);
  }

  /** One for all runs, so that it stays warm. It gets this JVM's options. */
  private static Child flink() throws IOException {
    if (flink == null) {
      List<String> command =
          new ArrayList<>(
              List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
      command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
      String classPath =
          "benchmarks/target/flink/kafka-clients.jar"
              + File.pathSeparator
              + System.getProperty("java.class.path");
      flink = Child.start(command, "-cp", classPath, FlinkJob.class.getName());
    }
    return flink;
  }
}
