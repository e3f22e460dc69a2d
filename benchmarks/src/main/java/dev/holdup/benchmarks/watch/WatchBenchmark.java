package dev.holdup.benchmarks.watch;

import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.common.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Runs {@code holdup up}, {@code watch} and {@code alerts} as a user would, beside a {@link
 * Workload}. The arguments choose from three groups, and a group with no choice has its default:
 *
 * <ul>
 *   <li>What to measure: {@code delays} and {@code twins} (the default), {@code alternating},
 *       {@code footprint}.
 *   <li>The way in: {@code agent} and {@code jmx}. For {@code twins} also the recorder alone, with
 *       the settings in its name: {@code jfr-none}, {@code jfr-default} or {@code jfr-profile}.
 *   <li>Workloads: {@code cpu}, {@code locks}, {@code handoff}, {@code churn} or {@code quiet},
 *       each with a pool such as {@code +2000} or, on virtual threads and JDK 25, {@code +100000v}.
 *       {@code shop} is the lab's service under {@link Customers}, and needs PostgreSQL.
 * </ul>
 *
 * <p>The property {@code seconds} sets how long a figure is measured, {@code warmup} how long the
 * workload is watched before that, {@code runs} the number of alternating turns, {@code minutes}
 * the length of {@code footprint}, {@code work} the rounds of computing between hand-offs, and
 * {@code launcher} where Holdup is.
 *
 * <p>The workload fills the first core, and the watcher and the pipeline have the others, as where
 * a machine has CPU to spare. The shares of CPU are in percent of one core. Linux only.
 */
public final class WatchBenchmark {
  private static final List<String> MEASURES =
      List.of("delays", "twins", "alternating", "footprint");
  private static final List<String> BUSY_WORKLOADS =
      List.of(
          "cpu+2000",
          "locks+2000",
          "handoff+2000",
          "cpu+100000v",
          "locks+100000v",
          "handoff+100000v",
          "shop");
  private static final String WORKLOAD = "shop|(cpu|locks|handoff|churn|quiet)(\\+\\d+v?)?";
  private static final long MILLIS = TimeUnit.SECONDS.toMillis(Long.getLong("seconds", 20));
  private static final long WARM_UP_MILLIS = TimeUnit.SECONDS.toMillis(Long.getLong("warmup", 150));
  private static final long FOOTPRINT_MILLIS =
      TimeUnit.MINUTES.toMillis(Long.getLong("minutes", 30));

  private WatchBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> words = List.of(arguments);
    List<String> measures = words.stream().filter(MEASURES::contains).toList();
    List<Way> ways = Stream.of(Way.values()).filter(way -> words.contains(way.toString())).toList();
    List<String> workloads = words.stream().filter(word -> word.matches(WORKLOAD)).toList();
    List<String> recorders =
        words.stream().filter(word -> word.matches(Onlooker.RECORDER)).toList();
    if (measures.size() + ways.size() + recorders.size() + workloads.size() < words.size()) {
      throw new IllegalArgumentException(
          "arguments are "
              + MEASURES
              + ", "
              + List.of(Way.values())
              + ", "
              + Onlooker.RECORDER
              + " and "
              + WORKLOAD
              + ", not all of "
              + words);
    }
    leaveTheFirstCore();
    Path folder = Files.createTempDirectory("holdup-watch");
    try (Pipeline up = new Pipeline(folder, "")) {
      List<String> usual = workloads.isEmpty() ? List.of("delays", "twins") : List.of("twins");
      for (String measure : or(measures, usual)) {
        run(
            up,
            measure,
            recorders.isEmpty() ? or(ways, List.of(Way.values())) : ways,
            recorders,
            workloads);
      }
    } finally {
      PathUtils.deleteDirectory(folder);
    }
  }

  private static void run(
      Pipeline up, String measure, List<Way> ways, List<String> recorders, List<String> workloads)
      throws IOException, InterruptedException {
    switch (measure) {
      case "delays" -> {
        for (Way way : ways) {
          AlertDelays.measure(up, way);
        }
      }
      case "twins" -> {
        TwinOverhead.printHeading();
        List<Onlooker> onlookers =
            Stream.concat(
                    ways.stream().map(way -> Onlooker.watcher(up, way)),
                    recorders.stream().map(Onlooker::recorder))
                .toList();
        for (String workload : or(workloads, BUSY_WORKLOADS)) {
          for (Onlooker onlooker : onlookers) {
            new TwinOverhead(MILLIS, WARM_UP_MILLIS).measure(workload, onlooker);
          }
        }
      }
      case "alternating" -> {
        AlternatingOverhead.printHeading();
        for (String workload : or(workloads, BUSY_WORKLOADS)) {
          for (Way way : ways) {
            new AlternatingOverhead(up, MILLIS, WARM_UP_MILLIS).measure(workload, way);
          }
        }
      }
      default -> {
        for (String workload : or(workloads, List.of("churn+2000"))) {
          for (Way way : ways) {
            Footprint.measure(up, way, workload, FOOTPRINT_MILLIS);
          }
        }
      }
    }
  }

  private static <T> List<T> or(List<T> chosen, List<T> usual) {
    return chosen.isEmpty() ? usual : chosen;
  }

  /** The processes that this one starts inherit its cores. */
  private static void leaveTheFirstCore() throws IOException {
    String others = "1-" + (Runtime.getRuntime().availableProcessors() - 1);
    try (Child taskset =
        Child.start(
            List.of("taskset", "-acp", others, String.valueOf(ProcessHandle.current().pid())))) {
      taskset.awaitLine("new affinity");
      taskset.process().onExit().join();
    }
  }
}
