package dev.holdup.wire;

/** Bounds that writers keep and readers enforce. */
public final class Limits {
  /** The largest integer that JavaScript reads exactly. */
  public static final long MAX_NUMBER = 1L << 53;

  public static final int MAX_STRING_CHARS = 1024;
  public static final int MAX_STACK_FRAMES = 256;
  public static final int MAX_SOURCE_ID_BYTES = 128;
  public static final int MAX_LABELS = 64;

  private Limits() {}

  public static String shorten(String text) {
    return shorten(text, MAX_STRING_CHARS);
  }

  /** At most {@code maxChars} of the text, ending in an ellipsis if it was cut. */
  public static String shorten(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    int keep = maxChars - 1;
    return text.substring(0, Character.isHighSurrogate(text.charAt(keep - 1)) ? keep - 1 : keep)
        + "…";
  }
}
