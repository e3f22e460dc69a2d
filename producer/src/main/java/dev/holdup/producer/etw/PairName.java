package dev.holdup.producer.etw;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A name that marks one side of a pair, such as {@code CompileBegin} or {@code NODE_GC_DONE}.
 *
 * @param stem what is left without the word that marks the side
 */
record PairName(boolean begins, String stem) {
  private static final Pattern WORD = Pattern.compile("\\p{Lu}?\\p{Ll}+|\\p{Lu}+(?!\\p{Ll})|\\d+");
  private static final Pattern OUTER_PUNCTUATION = Pattern.compile("^[ _./:-]+|[ _./:-]+$");
  private static final Set<String> BEGINS =
      Set.of("start", "started", "begin", "enter", "entry", "request");
  private static final Set<String> ENDS =
      Set.of(
          "stop",
          "stopped",
          "end",
          "ended",
          "exit",
          "leave",
          "done",
          "finish",
          "finished",
          "complete",
          "completed",
          "response");

  /** The last such word decides, so that {@code RequestStop} is an end. */
  static Optional<PairName> of(String name) {
    PairName best = null;
    boolean bestIsStrong = false;
    for (Matcher words = WORD.matcher(name); words.find(); ) {
      String word = words.group().toLowerCase(Locale.ROOT);
      // In BeginRequest and EndRequest, the request is the thing that begins.
      boolean strong = !word.equals("request") && !word.equals("response") && !word.equals("entry");
      if ((BEGINS.contains(word) || ENDS.contains(word)) && (strong || !bestIsStrong)) {
        String stem = name.substring(0, words.start()) + name.substring(words.end());
        best = new PairName(BEGINS.contains(word), OUTER_PUNCTUATION.matcher(stem).replaceAll(""));
        bestIsStrong = strong;
      }
    }
    // DCStart and DCEnd list what exists when a recording starts and ends.
    return best == null || best.stem.endsWith("DC") ? Optional.empty() : Optional.of(best);
  }
}
