package dev.holdup.cli;

import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Keeps the libraries' logs off the console unless they are asked for. */
final class Logging {
  private static final String PREFIX = "org.slf4j.simpleLogger.";

  private Logging() {}

  /** Must come before the first logger is made. */
  static void configure(@Nullable String level) {
    Properties system = System.getProperties();
    system.putIfAbsent(PREFIX + "defaultLogLevel", level == null ? "off" : level);
    system.putIfAbsent(PREFIX + "log.dev.holdup", level == null ? "warn" : level);
    system.putIfAbsent(PREFIX + "showThreadName", String.valueOf(level != null));
    system.putIfAbsent(PREFIX + "showLogName", String.valueOf(level != null));
    system.putIfAbsent(PREFIX + "showDateTime", "true");
    system.putIfAbsent(PREFIX + "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
  }
}
