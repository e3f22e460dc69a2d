package dev.holdup.benchmarks.soak;

import com.sun.tools.attach.VirtualMachine;
import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.common.Pipeline;
import dev.holdup.producer.publish.Publisher;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.apache.commons.io.file.PathUtils;

/**
 * Feeds {@code holdup up} under a retention of two minutes, and prints its memory and disk use each
 * minute. Half of the events come from sources that stay, and half from sources that last a minute.
 * Properties: {@code rate} (20,000 events/s) and {@code minutes} (30). Linux only.
 */
public final class SoakBenchmark {
  private static final int RATE = Integer.getInteger("rate", 20_000);
  private static final int MINUTES = Integer.getInteger("minutes", 30);
  private static final int TICK_MILLIS = 500;
  private static final int HEAP_MEBIBYTES = 1024;
  private static final double MEBIBYTE = 1 << 20;

  /** With all of the heap resident from the start, the rest of the resident memory is native. */
  private static final String JVM_OPTIONS =
      "-XX:+AlwaysPreTouch -Xms" + HEAP_MEBIBYTES + "m -Xmx" + HEAP_MEBIBYTES + "m";

  private SoakBenchmark() {}

  public static void main(String[] args) throws Exception {
    Path data = Files.createTempDirectory("holdup-soak");
    Path config = Files.writeString(data.resolve("soak.yaml"), "retention: 2m\n");
    try (Pipeline pipeline = new Pipeline(data, JVM_OPTIONS, "--config=" + config);
        Publisher publisher = pipeline.publisher();
        JMXConnector jmx = connect(pipeline.child())) {
      soak(
          pipeline,
          publisher,
          data,
          ManagementFactory.getPlatformMXBean(jmx.getMBeanServerConnection(), MemoryMXBean.class));
    } finally {
      PathUtils.deleteDirectory(data);
    }
  }

  private static void soak(Pipeline pipeline, Publisher publisher, Path data, MemoryMXBean memory)
      throws IOException, InterruptedException {
    System.out.printf(
        "%6s %9s %8s %9s %11s %10s %10s%n",
        "minute", "M events", "sources", "heap MiB", "native MiB", "store MiB", "Kafka MiB");
    long startNanos = System.nanoTime();
    long events = 0;
    Fleet lasting = new Fleet(publisher, "lasting", RATE / 2);
    for (int minute = 1; minute <= MINUTES; minute++) {
      Fleet passing = new Fleet(publisher, "passing-" + minute, RATE / 2);
      do {
        Thread.sleep(TICK_MILLIS);
        events += lasting.catchUp() + passing.catchUp();
      } while (System.nanoTime() - startNanos < TimeUnit.MINUTES.toNanos(minute));
      passing.finish();
      publisher.throwIfFailed();
      memory.gc();
      double heapMebibytes = (double) memory.getHeapMemoryUsage().getUsed() / MEBIBYTE;
      System.out.printf(
          "%6d %9.1f %8d %9.1f %11d %10.1f %10.1f%n",
          minute,
          (double) events / 1e6,
          pipeline.get("sources").path("totalRows").asLong(),
          heapMebibytes,
          pipeline.child().residentMebibytes() - HEAP_MEBIBYTES,
          diskMebibytes(data.resolve("state")),
          diskMebibytes(data.resolve("kafka")));
      if (minute == MINUTES) {
        lasting.finish();
        publisher.awaitProcessed(Pipeline.PATIENCE);
        passing.checkTotals(pipeline);
      }
    }
    lasting.checkTotals(pipeline);
    System.out.println("The totals of the lasting sources and of the last passing ones are exact.");
  }

  @SuppressWarnings("BanJNDI") // The address is that of our own child process.
  private static JMXConnector connect(Child child) throws Exception {
    VirtualMachine jvm = VirtualMachine.attach(String.valueOf(child.process().pid()));
    try {
      return JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
    } finally {
      jvm.detach();
    }
  }

  /** Kafka's indexes are sparse files, so their lengths would say too much. */
  private static double diskMebibytes(Path folder) throws IOException {
    try (Child du = Child.start(List.of("du", "-sk", folder.toString()))) {
      return Double.parseDouble(du.awaitLine("\t").split("\t", 2)[0]) / 1024;
    }
  }
}
