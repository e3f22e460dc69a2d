package dev.holdup.producer.openj9;

import java.util.regex.Pattern;

/** A tracepoint as a catalogue declares it. */
record Declaration(String symbol, PointType type, String template) {
  static final String ASSERTION_PREFIX = "** ASSERTION FAILED ** at ";

  /** Every assertion records these three arguments, whatever its condition names. */
  static final String ASSERTION_TEMPLATE = ASSERTION_PREFIX + "%s:%d: %s";

  private static final Pattern ENTRY_SUFFIX = Pattern.compile("(?i)_?ent(ry|er)\\d*$");

  /** For an entry, what its symbol has in common with those of its exits. */
  String stem() {
    return ENTRY_SUFFIX.matcher(symbol).replaceFirst("");
  }
}
