package dev.holdup.benchmarks.watch;

import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.common.Jdk;
import dev.holdup.benchmarks.common.LabJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@link Workload} in a JVM of its own, on the first core. Only the shop has customers. */
record Target(Child child, Path safepointLog, @Nullable Customers customers)
    implements AutoCloseable {
  private static final Pattern SAFEPOINT =
      Pattern.compile("Safepoint \"(\\w+)\".* Total: (\\d+) ns");

  /** Totals since the JVM's start. */
  record Reading(
      long nanoTime, long operations, long workerCpuNanos, long samplerCpuNanos, long cpuNanos) {}

  /** The name is a kind of work, and perhaps a pool: {@code cpu+2000} or {@code cpu+100000v}. */
  static Target start(String name) throws IOException {
    String[] parts = (name + "+0").split("\\+");
    Path log = Files.createTempFile("holdup-safepoints", ".log");
    List<String> command =
        Child.java(
            Workload.class,
            "-Xlog:safepoint:file=" + log + "::filecount=0",
            "-Dwork=" + Integer.getInteger("work", 10_000),
            // Otherwise the work's speed changes by a percent whenever its callers are recompiled.
            "-XX:CompileCommand=dontinline," + Workload.class.getName() + "::compute",
            // Otherwise most full collections leave some dead objects in place.
            "-XX:MarkSweepAlwaysCompactCount=1");
    if (name.endsWith("v")) {
      command.set(0, Jdk.find("25").tool("java"));
      command.add(1, "-XX:+EnableDynamicAgentLoading");
    }
    Customers customers = parts[0].equals("shop") ? new Customers() : null;
    if (customers != null) {
      // The benchmarks' libraries would clash with the shop's.
      command.set(command.indexOf("-cp") + 1, "benchmarks/target/classes:" + LabJvm.classPath());
      command.addAll(1, LabJvm.OPTIONS);
      command.addAll(1, customers.jvmOptions());
    }
    List<String> pinned = new ArrayList<>(List.of("taskset", "-c", "0"));
    pinned.addAll(command);
    Target target = new Target(Child.start(pinned, parts[0], parts[1]), log, customers);
    target.read();
    if (customers != null) {
      customers.start();
    }
    return target;
  }

  /** Skips what the JVM itself prints. */
  long[] ask(String question) throws IOException {
    String line = child.ask(question);
    line = line.startsWith(Workload.ANSWER) ? line : child.awaitLine(Workload.ANSWER);
    return Pattern.compile(" ").splitAsStream(line).skip(1).mapToLong(Long::parseLong).toArray();
  }

  Reading read() throws IOException {
    long[] answer = ask("count");
    long operations = customers == null ? answer[1] : customers.answers();
    return new Reading(answer[0], operations, answer[2], answer[3], child.cpuNanos());
  }

  /** It also makes later readings include the sampler's CPU time. */
  boolean hasSampler() throws IOException {
    return ask("sampler")[0] > 0;
  }

  void signal(String name) throws IOException {
    Child.start(List.of("kill", "-" + name, String.valueOf(child.process().pid())))
        .process()
        .onExit()
        .join();
  }

  int safepoints() throws IOException {
    return Files.readAllLines(safepointLog).size();
  }

  /** In nanoseconds, as the JVM itself logs them. Collections are left out. */
  LongSummaryStatistics pausesAfter(int safepoints) throws IOException {
    return Files.readAllLines(safepointLog).stream()
        .skip(safepoints)
        .flatMap(line -> SAFEPOINT.matcher(line).results())
        .filter(stop -> !stop.group(1).contains("Collect"))
        .mapToLong(stop -> Long.parseLong(stop.group(2)))
        .summaryStatistics();
  }

  @Override
  public void close() throws IOException {
    child.process().destroyForcibly().onExit().join();
    Files.delete(safepointLog);
    if (customers != null) {
      customers.close();
    }
  }
}
