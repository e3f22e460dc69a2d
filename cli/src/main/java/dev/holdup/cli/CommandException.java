package dev.holdup.cli;

/** An input or service error. Its message is all that the user sees, and the exit status is 1. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String message) {
    super(message);
  }

  public CommandException(String message, Throwable cause) {
    super(message, cause);
  }
}
