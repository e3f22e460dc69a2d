package dev.holdup.sinks.alerts;

import dev.failsafe.Execution;
import dev.failsafe.ExecutionContext;
import dev.failsafe.RetryPolicy;
import dev.holdup.alert.TerminalText;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets one receiver's messages through, however long its service is down, and counts the outcomes.
 */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final RetryPolicy<Object> BACK_OFF =
      RetryPolicy.builder()
          .withMaxRetries(-1)
          .withBackoff(Duration.ofMillis(250), Duration.ofSeconds(15))
          .withDelayFnOn(Courier::requestedDelay, DeliveryException.class)
          .build();

  private final String name;
  private final DeliveryCounts counts;
  private final Consumer<Duration> idle;

  /** {@code idle} lets time pass between attempts, and throws if there should be no more. */
  Courier(String name, DeliveryCounts counts, Consumer<Duration> idle) {
    this.name = name;
    this.counts = counts;
    this.idle = idle;
  }

  /** Returns once each message is accepted or refused. {@code records} were read to make them. */
  void deliver(List<Message> messages, int records) {
    int skipped = records;
    for (Message message : messages) {
      // Many slow messages in a row must not look like a dead consumer.
      idle.accept(Duration.ZERO);
      skipped -= message.records();
      try {
        persist(message.attempt());
        counts.add(DeliveryCounter.DELIVERED, message.records());
      } catch (DeliveryException e) {
        refuse(message.records(), e.getMessage());
      }
    }
    counts.add(DeliveryCounter.SKIPPED, skipped);
  }

  void refuse(int records, @Nullable String reason) {
    counts.add(DeliveryCounter.REFUSED, records);
    LOG.warn(
        "Receiver {} dropped {} alert records: {}",
        name,
        records,
        TerminalText.safe(String.valueOf(reason)));
  }

  /** Runs {@code attempt} until it succeeds, or throws anything but a temporary failure. */
  void persist(Runnable attempt) {
    Execution<Object> execution = Execution.of(BACK_OFF);
    for (boolean failed = false; ; failed = true) {
      try {
        attempt.run();
        if (failed) {
          LOG.warn("Receiver {} works again", name);
        }
        return;
      } catch (DeliveryException e) {
        if (e.isPermanent()) {
          throw e;
        }
        if (!failed) {
          LOG.warn("Receiver {} keeps its alerts and tries again: {}", name, e.getMessage());
        }
        counts.add(DeliveryCounter.RETRIED, 1);
        execution.recordException(e);
        idle.accept(execution.getDelay());
      }
    }
  }

  /** Failsafe takes a negative delay to mean its own back-off. */
  private static Duration requestedDelay(ExecutionContext<Object> context) {
    return Objects.requireNonNullElse(
        context.<DeliveryException>getLastException().retryAfter(), Duration.ofMillis(-1));
  }
}
