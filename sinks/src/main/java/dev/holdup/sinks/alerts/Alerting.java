package dev.holdup.sinks.alerts;

import dev.holdup.kafka.Cluster;
import dev.holdup.kafka.Topics;
import dev.holdup.sinks.Consumers;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Running receivers, each on a thread and in a consumer group of its own, so that none delays
 * another.
 */
public final class Alerting implements AutoCloseable {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  private final Map<String, DeliveryCounts> counts = new LinkedHashMap<>();
  private final Map<Dispatcher, Thread> threads = new LinkedHashMap<>();

  private Alerting() {}

  /** Returns at once; the receivers wait for Kafka and the alerts topic if they must. */
  public static Alerting start(Cluster cluster, List<Subscription> subscriptions) {
    Alerting alerting = new Alerting();
    subscriptions.forEach(subscription -> alerting.add(cluster, subscription));
    alerting.threads.values().forEach(Thread::start);
    return alerting;
  }

  /** The consumer group of the receiver with this name. */
  public static String groupId(Topics topics, String receiverName) {
    return topics.prefix() + "-alerts-" + receiverName;
  }

  /** Each receiver's counters, by its name. */
  public Map<String, DeliveryCounts> counts() {
    return Collections.unmodifiableMap(counts);
  }

  private void add(Cluster cluster, Subscription subscription) {
    DeliveryCounts receiverCounts = new DeliveryCounts();
    String groupId = groupId(cluster.topics(), subscription.name());
    Dispatcher dispatcher =
        new Dispatcher(
            Consumers.open(cluster, Dispatcher.consumerProperties(groupId)),
            cluster,
            subscription,
            receiverCounts);
    Thread thread = new Thread(dispatcher, groupId);
    thread.setDaemon(true);
    counts.put(subscription.name(), receiverCounts);
    threads.put(dispatcher, thread);
  }

  /**
   * Waits briefly for requests in flight. What they do not deliver is sent after the next start.
   */
  @Override
  public void close() {
    threads.keySet().forEach(Dispatcher::stop);
    long deadlineNanos = System.nanoTime() + STOP_TIMEOUT.toNanos();
    try {
      for (Thread thread : threads.values()) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
