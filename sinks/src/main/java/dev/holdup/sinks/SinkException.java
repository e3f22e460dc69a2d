package dev.holdup.sinks;

import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user. */
public final class SinkException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SinkException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
