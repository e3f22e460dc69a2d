package dev.holdup.producer.etw;

import dev.holdup.producer.read.LineReader;
import dev.holdup.producer.read.TraceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Splits tracerpt's rows into trimmed cells.
 *
 * <p>This is not RFC 4180: spaces come before an opening quote, and a quote inside a value need not
 * be doubled. A CSV parser takes a value that ends in a quote to run on through the rows below. So
 * here a quote closes a value only where a delimiter or the line's end follows it, and a value
 * never continues into a line that holds an event.
 */
final class TracerptRows {
  /** An activity id, a related one and a FILETIME. */
  private static final Pattern EVENT_ROW =
      Pattern.compile("\\p{XDigit}{12}}.{1,100}\\b1\\d{17}\\b");

  private final LineReader lines;
  private final char delimiter;
  private final List<String> cells = new ArrayList<>();
  private String line = "";
  private int at;
  private long lineNumber;
  private boolean lineIsUnused;

  TracerptRows(LineReader lines, char delimiter) {
    this.lines = lines;
    this.delimiter = delimiter;
  }

  /** Where the latest row starts. */
  long lineNumber() {
    return lineNumber;
  }

  /** Moves to the next row; false at the end. After a {@link TraceException} it can go on. */
  boolean next() throws IOException {
    if (!lineIsUnused && !nextLine()) {
      return false;
    }
    lineIsUnused = false;
    lineNumber = lines.number();
    if (lines.wasCut()) {
      throw new TraceException("it is longer than the limit of 1 MiB");
    }
    cells.clear();
    do {
      cells.add(cell());
    } while (!lineIsUnused && at++ < line.length());
    return true;
  }

  /** Valid until the next row. */
  List<String> cells() {
    return cells;
  }

  private boolean nextLine() throws IOException {
    boolean more = lines.next();
    line = more ? lines.text() : "";
    at = 0;
    return more;
  }

  /** Leaves {@code at} on the delimiter, or at the end of the line. */
  private String cell() throws IOException {
    int start = afterSpaces(at);
    if (start < line.length() && line.charAt(start) == '"') {
      return quoted(start + 1);
    }
    at = line.indexOf(delimiter, start);
    at = at < 0 ? line.length() : at;
    return line.substring(start, at).trim();
  }

  private String quoted(int start) throws IOException {
    int quote = closingQuote(start);
    if (quote >= 0) {
      return line.substring(start, quote);
    }
    StringBuilder value = new StringBuilder(line.substring(start));
    while (value.length() < LineReader.MAX_LINE_BYTES && nextLine()) {
      lineIsUnused = EVENT_ROW.matcher(line).find();
      if (lineIsUnused) {
        break;
      }
      quote = closingQuote(0);
      value.append('\n').append(line, 0, quote < 0 ? line.length() : quote);
      if (quote >= 0) {
        return value.toString();
      }
    }
    at = lineIsUnused ? 0 : line.length();
    return value.toString();
  }

  private int closingQuote(int from) {
    for (int quote = line.indexOf('"', from); quote >= 0; quote = line.indexOf('"', quote + 1)) {
      at = afterSpaces(quote + 1);
      if (at == line.length() || line.charAt(at) == delimiter) {
        return quote;
      }
    }
    return -1;
  }

  private int afterSpaces(int from) {
    int index = from;
    while (index < line.length() && line.charAt(index) == ' ') {
      index++;
    }
    return index;
  }
}
