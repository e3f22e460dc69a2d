package dev.holdup.agent;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Serves one watcher, on a thread of its own, for as long as that watcher holds its {@link Lease}:
 * keeps a recording going with the settings that it orders, and the hooks in.
 *
 * <p>An order with a '#' in its key is a setting of the recording. "burst" is a serial number and
 * for how many nanoseconds to record every park. "newChunk" is a serial number. "leaving" comes
 * before an orderly end.
 */
public final class Watch {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** Code that runs this seldom is never compiled, so most ticks only look for new orders. */
  private static final int TICKS_PER_CHECK = 4;

  private static final long RESTART_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** Is set when a watcher was killed. A property, since the next may come with another body. */
  private static final String WATCHER_LOST = "holdup.watcherLost";

  private final Lease lease;
  private final Instrumentation instrumentation;
  private final Map<String, String> status = new HashMap<>();
  private @Nullable WatchRecording recording;
  private long startNanoTime = System.nanoTime();
  private final Map<String, String> obeyed = new HashMap<>();
  private Map<String, String> lastOrders = Map.of();

  /** The same map until the orders change, which spares each tick from comparing their entries. */
  private Map<String, String> settings = Map.of();

  private Watch(Lease lease, Instrumentation instrumentation) {
    this.lease = lease;
    this.instrumentation = instrumentation;
  }

  /** Has written the first status when it returns. */
  public static void start(String ordersPath, Instrumentation instrumentation) throws IOException {
    if (!FlightRecorder.isAvailable()) {
      throw new IOException("this JVM's flight recorder is turned off");
    }
    RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
    Watch watch = new Watch(new Lease(ordersPath), instrumentation);
    try {
      watch.status.put("pidAtHost", runtime.getName());
      watch.status.put("startMillis", Long.toString(runtime.getStartTime()));
      watch.status.put("cores", Integer.toString(Runtime.getRuntime().availableProcessors()));
      watch.report("waiting");
      Thread thread = new Thread(null, watch::serve, "holdup-lease", 0, false);
      thread.setContextClassLoader(null);
      thread.setDaemon(true);
      thread.start();
    } catch (IOException | RuntimeException | Error e) {
      watch.lease.close();
      throw e;
    }
  }

  /** Catches everything, so that the application's handler of uncaught errors never hears of it. */
  private void serve() {
    for (boolean served = false; !served; ) {
      try {
        awaitNews();
        if (lease.isHeld()) {
          tick();
        } else {
          served = true;
          leave();
        }
      } catch (Throwable problem) {
        // Such as a full heap. The next tick tries again, and the watcher notices any silence.
      }
    }
  }

  private void awaitNews() throws IOException {
    int ticks = recording == null ? 1 : TICKS_PER_CHECK;
    do {
      pause("waiting".equals(status.get("state")) ? TICK_NANOS / 5 : TICK_NANOS);
    } while (--ticks > 0 && lease.orders().equals(lastOrders));
  }

  private void tick() throws Exception {
    Map<String, String> orders = lease.orders();
    if (!orders.equals(lastOrders)) {
      Map<String, String> ordered = new HashMap<>(orders);
      ordered.keySet().removeIf(key -> !key.contains("#"));
      settings = ordered;
    }
    lastOrders = orders;
    if (recording == null) {
      if (!settings.isEmpty() && System.nanoTime() - startNanoTime >= 0) {
        tryToRecord();
      }
    } else if (recording.isRunning()) {
      if (isNew("newChunk", orders)) {
        recording.endChunk();
      }
      if (isNew("burst", orders)) {
        String ordered = orders.getOrDefault("burst", "");
        Map<String, String> everyPark = new HashMap<>(settings);
        everyPark.put("jdk.ThreadPark#threshold", "0 ns");
        recording.apply(everyPark);
        pause(Long.parseLong(ordered.substring(ordered.indexOf(' ') + 1)));
      }
      recording.apply(settings);
      recording.endOldChunk();
      status.put("repository", WatchRecording.repository());
      report("recording");
    } else {
      // Someone has stopped it, or the JVM is shutting down.
      startNanoTime = System.nanoTime() + RESTART_NANOS;
      stopRecording();
      report("waiting");
    }
  }

  private boolean isNew(String key, Map<String, String> orders) {
    String order = orders.get(key);
    return order != null && !order.equals(obeyed.put(key, order));
  }

  private void tryToRecord() throws Exception {
    // Two that started at once have both given way, and must not meet again.
    startNanoTime = System.nanoTime() + ThreadLocalRandom.current().nextLong(4 * TICK_NANOS);
    try {
      if (WatchRecording.hasRival(null)) {
        report("standby");
        return;
      }
      boolean abandoned = WatchRecording.closeAbandoned();
      WatchRecording started = new WatchRecording(settings);
      recording = started;
      if (WatchRecording.hasRival(started)) {
        stopRecording();
        return;
      }
      HookUsers.add(this, instrumentation);
      boolean lost = System.clearProperty(WATCHER_LOST) != null;
      status.put("followsLostWatcher", Boolean.toString(lost || abandoned));
      status.put("notBefore", started.notBefore.toString());
      status.put("repository", WatchRecording.repository());
      report("recording");
    } catch (Exception | Error e) {
      startNanoTime = System.nanoTime() + 3 * RESTART_NANOS;
      status.put("problem", e.toString());
      report("failed");
      stopRecording();
    }
  }

  private void leave() throws Exception {
    try (lease) {
      try {
        if (recording != null && !lease.orders().containsKey("leaving")) {
          System.setProperty(WATCHER_LOST, "true");
        }
      } finally {
        stopRecording();
      }
      report("ended");
    }
  }

  /**
   * The hooks go first: the next watcher, which may bring others, waits for the recording's end.
   */
  private void stopRecording() throws Exception {
    WatchRecording stopped = recording;
    recording = null;
    try {
      HookUsers.remove(this);
    } finally {
      if (stopped != null) {
        stopped.close();
      }
    }
  }

  private void report(String state) throws IOException {
    status.put("state", state);
    lease.report(status);
  }

  private static void pause(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException byTheApplication) {
      // Only the lease ends this thread.
    }
  }
}
