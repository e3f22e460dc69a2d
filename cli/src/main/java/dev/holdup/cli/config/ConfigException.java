package dev.holdup.cli.config;

/**
 * A setting or option that cannot be used. The message names its place, and the exit status is 2.
 */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ConfigException(String message) {
    super(message);
  }
}
