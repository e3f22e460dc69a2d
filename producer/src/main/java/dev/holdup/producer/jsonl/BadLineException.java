package dev.holdup.producer.jsonl;

/** One line that cannot be used. It has no stack trace, because a file may have millions. */
final class BadLineException extends Exception {
  private static final long serialVersionUID = 1;

  BadLineException(String cause) {
    super(cause, null, false, false);
  }
}
