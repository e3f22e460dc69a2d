package dev.holdup.cli;

import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Gives back to the system what RocksDB has freed. glibc keeps it, and the process would creep up.
 * The JVM's flag for this would stop older JVMs from starting.
 */
final class NativeHeap {
  private static final long INTERVAL_SECONDS = 30;

  private NativeHeap() {}

  @SuppressWarnings("FutureReturnValueIgnored") // It runs for the lifetime.
  static void keepTrimmed(Lifetime lifetime) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    lifetime.own(timer::shutdown);
    timer.scheduleWithFixedDelay(
        NativeHeap::trim, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
  }

  /** Returns the JVM's account of it, or nothing where it has no such command. */
  static Optional<String> trim() {
    try {
      return Optional.of(
          String.valueOf(
              ManagementFactory.getPlatformMBeanServer()
                  .invoke(
                      new ObjectName("com.sun.management:type=DiagnosticCommand"),
                      "systemTrimNativeHeap",
                      new Object[0],
                      new String[0])));
    } catch (JMException unsupported) {
      return Optional.empty();
    }
  }
}
