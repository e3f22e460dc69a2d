package dev.holdup.producer.publish;

import org.jspecify.annotations.Nullable;

/**
 * Kafka did not take what was sent, or the job did not process it in time. The message is for the
 * user.
 */
public final class PublishException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public PublishException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
