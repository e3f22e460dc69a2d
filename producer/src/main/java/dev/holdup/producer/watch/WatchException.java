package dev.holdup.producer.watch;

/** A JVM cannot be watched, or no longer. The message is one sentence for the user. */
public final class WatchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  WatchException(String message) {
    super(message);
  }

  WatchException(String message, Throwable cause) {
    super(message, cause);
  }

  /** RMI and JNDI wrap the telling exception in several others. */
  static String rootMessage(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null) {
      return rootMessage(cause);
    }
    String message = failure.getMessage();
    return message == null ? failure.getClass().getSimpleName() : message.strip();
  }
}
