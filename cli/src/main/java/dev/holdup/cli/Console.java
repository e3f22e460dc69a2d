package dev.holdup.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.regex.Pattern;

/** Results go to standard output, and all else to standard error. */
final class Console {
  /** For results. It is UTF-8 whatever the locale, because JSON must be. */
  static final PrintStream OUT =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);

  /** The launcher can tell whether standard error is a terminal; Java cannot. */
  static final boolean IS_TERMINAL = Boolean.getBoolean("holdup.terminal");

  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private Console() {}

  /** One line of results, which may quote a trace. */
  static void result(String line) {
    OUT.println(printable(line));
  }

  /** One line of progress. */
  static void note(String line) {
    System.err.println(printable(line));
  }

  /** One warning or error. */
  static void problem(String line) {
    note("holdup: " + line);
  }

  private static String printable(String text) {
    return CONTROLS.matcher(text).replaceAll(" ");
  }
}
