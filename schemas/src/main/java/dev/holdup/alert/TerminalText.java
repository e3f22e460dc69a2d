package dev.holdup.alert;

import java.util.regex.Pattern;

/** Makes text from a trace harmless on a terminal or in a log. */
public final class TerminalText {
  /** Control characters, line separators, and the marks that reorder the text around them. */
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private TerminalText() {}

  /** The text on one line, with a space for each character that a terminal would act on. */
  public static String safe(String text) {
    return UNSAFE.matcher(text).replaceAll(" ");
  }
}
