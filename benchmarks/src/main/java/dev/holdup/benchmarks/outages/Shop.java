package dev.holdup.benchmarks.outages;

import dev.holdup.benchmarks.common.Jdk;
import dev.holdup.benchmarks.common.ShopServices;
import dev.holdup.producer.watch.AgentJar;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The lab's Spring Boot service under healthy traffic, with the services that it calls. */
final class Shop implements AutoCloseable {
  private static final Map<String, Double> HEALTHY_PER_SECOND =
      Map.ofEntries(
          Map.entry("/price", 2.0),
          Map.entry("/order", 4.0),
          Map.entry("/order/invoice", 0.5),
          Map.entry("/ship", 1.0),
          Map.entry("/stock", 0.5),
          Map.entry("/catalog", 2.0),
          Map.entry("/catalog/update", 2.0),
          Map.entry("/catalog/export", 0.5),
          Map.entry("/transfer", 2.0),
          Map.entry("/report", 1.0),
          Map.entry("/visit?pages=1", 1.0),
          Map.entry("/coupon?code=SPRING5", 1.0),
          Map.entry("/thumbnail?pixels=10000", 1.0));

  private final ShopServices services = new ShopServices();
  private final @Nullable CpuQuota quota;
  private final Program program;
  private final Traffic traffic;

  Shop(Lab lab, Jdk jdk, String view, boolean withQuota) throws IOException {
    quota = withQuota ? new CpuQuota() : null;
    List<String> options = new ArrayList<>(services.jvmOptions(lab.database()));
    options.add("-Dspring.threads.virtual.enabled=" + lab.virtual());
    // As on a server. Each request that waits for a class keeps a carrier, as does one on a monitor
    // before JDK 24.
    options.add("-Djdk.virtualThreadScheduler.parallelism=" + Integer.getInteger("carriers", 16));
    if (lab.virtual() && view.equals("file")) {
      options.add("-javaagent:" + AgentJar.find());
    }
    program = new Program(quota == null ? List.of() : quota.prefix(), jdk, options, "shop.Shop");
    traffic = new Traffic(program.url());
    HEALTHY_PER_SECOND.keySet().forEach(traffic::sendOnce);
    HEALTHY_PER_SECOND.forEach(traffic::send);
  }

  Shop slow(String service, int millis) {
    services.slow(service, millis);
    return this;
  }

  /** On top of the healthy traffic. */
  Shop send(String path, double perSecond) {
    traffic.send(path, perSecond);
    return this;
  }

  void limitCpu(double cores) throws IOException {
    Objects.requireNonNull(quota).limit(cores);
  }

  Program program() {
    return program;
  }

  Traffic traffic() {
    return traffic;
  }

  @Override
  public void close() throws IOException {
    try (quota) {
      traffic.close();
      program.close();
      services.close();
    }
  }
}
