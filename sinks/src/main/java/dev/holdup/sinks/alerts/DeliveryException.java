package dev.holdup.sinks.alerts;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message was not accepted. It has no cause, because other exceptions can quote URLs and keys.
 */
public final class DeliveryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean permanent;
  private final @Nullable Duration retryAfter;

  private DeliveryException(String message, boolean permanent, @Nullable Duration retryAfter) {
    super(message);
    this.permanent = permanent;
    this.retryAfter = retryAfter;
  }

  /** Sending the same again cannot help. */
  public static DeliveryException refused(String message) {
    return new DeliveryException(message, true, null);
  }

  /** {@code retryAfter} is the delay that the service asked for, if it did. */
  public static DeliveryException temporary(String message, @Nullable Duration retryAfter) {
    return new DeliveryException(message, false, retryAfter);
  }

  public boolean isPermanent() {
    return permanent;
  }

  @Nullable Duration retryAfter() {
    return retryAfter;
  }
}
