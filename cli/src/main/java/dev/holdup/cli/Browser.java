package dev.holdup.cli;

import java.awt.AWTError;
import java.awt.Desktop;
import java.io.IOException;
import java.net.URI;

/** The user's web browser. */
final class Browser {
  private Browser() {}

  /** Does nothing in a script, or where there is no desktop. */
  static void show(URI page) {
    try {
      if (Console.IS_TERMINAL && Desktop.isDesktopSupported()) {
        Desktop.getDesktop().browse(page);
      }
    } catch (IOException | UnsupportedOperationException | AWTError | LinkageError e) {
      Console.note("No browser could be started; open that address yourself.");
    }
  }
}
