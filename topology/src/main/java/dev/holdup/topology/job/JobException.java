package dev.holdup.topology.job;

import org.jspecify.annotations.Nullable;

/** The job cannot start. The message gives the cause and the remedy. */
public final class JobException extends RuntimeException {
  private static final long serialVersionUID = 1;

  JobException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
