package dev.holdup.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records the container's CPU throttling. The JDK's settings do so every 30 s of the recorder's own
 * time, which in a throttled JVM can be over a minute, and it takes two readings to show any.
 */
final class Throttling {
  private final Instrumentation instrumentation;
  private final List<Method> getters = new ArrayList<>();

  /** Null outside Linux's control groups. */
  private @Nullable Object metrics;

  Throttling(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  void round() throws ReflectiveOperationException {
    if (getters.isEmpty()) {
      Class<?> type = Class.forName("jdk.internal.platform.Metrics");
      for (String name : List.of("getCpuNumPeriods", "getCpuNumThrottled", "getCpuThrottledTime")) {
        getters.add(JdkAccess.method(type, name, instrumentation));
      }
      metrics = JdkAccess.method(type, "systemMetrics", instrumentation).invoke(null);
    }
    Events.CpuThrottling event = new Events.CpuThrottling();
    event.cpuElapsedSlices = metrics == null ? 0 : (long) getters.get(0).invoke(metrics);
    if (event.cpuElapsedSlices > 0) {
      event.cpuThrottledSlices = (long) getters.get(1).invoke(metrics);
      event.cpuThrottledTime = (long) getters.get(2).invoke(metrics);
      event.commit();
    }
  }
}
