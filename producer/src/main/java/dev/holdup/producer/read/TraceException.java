package dev.holdup.producer.read;

import java.io.IOException;

/**
 * Input that cannot be read. The message gives the place and the cause; the caller adds the file's
 * name.
 */
public final class TraceException extends IOException {
  private static final long serialVersionUID = 1;

  public TraceException(String message) {
    super(message);
  }

  public TraceException(String message, Throwable cause) {
    super(message, cause);
  }
}
