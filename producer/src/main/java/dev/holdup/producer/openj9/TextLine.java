package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdup.producer.read.TraceException;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Parses a tracepoint line of any text form. Columns vary between versions, so only the order of
 * the parts is relied on.
 *
 * <pre>
 * 02:59:42.016402000 *0x00000000036eee00 j9vm.361   Entry   &gt;Attempting to ...   traceformat
 * 10:36:02.432*0x2118200              mt.0        &gt; Foo.run(I)V ...               print, iprint
 * 3STHSTTYPE     02:59:42:170486000 GMT j9mm.90 -   GlobalGC collect complete     javacore
 * </pre>
 */
final class TextLine implements Hit {
  private static final int CLOCK_BYTES = "HH:MM:SS.mmm".length();

  /** How far into a line its time may be: log collectors put their own stamps in front. */
  private static final int MAX_PREFIX_BYTES = 200;

  private static final byte[] GMT = " GMT ".getBytes(UTF_8);
  private static final byte[] ASSERTION = Declaration.ASSERTION_PREFIX.getBytes(UTF_8);
  private static final byte[] ENTRY = "Entry".getBytes(UTF_8);
  private static final byte[] EXIT = "Exit".getBytes(UTF_8);
  private static final byte[] APPLICATION = "AppTrace".getBytes(UTF_8);
  private static final byte[] ERROR = "ERROR".getBytes(UTF_8);

  private final Tracepoints tracepoints;
  private byte[] bytes = {};
  private int at;
  private int end;
  private long nanosOfDay;
  private long threadId;
  private boolean history;
  private @Nullable Tracepoint tracepoint;
  private PointType type = PointType.EVENT;

  TextLine(Tracepoints tracepoints) {
    this.tracepoints = tracepoints;
  }

  /** False if the range holds no tracepoint. */
  boolean parse(byte[] line, int from, int to) throws TraceException {
    bytes = line;
    end = to;
    for (int start = from; start + CLOCK_BYTES < to && start - from < MAX_PREFIX_BYTES; start++) {
      at = start;
      if (line[start + 2] == ':' && parseTime() && parseThread() && parseId() && parseMarks()) {
        return true;
      }
    }
    return false;
  }

  long nanosOfDay() {
    return nanosOfDay;
  }

  /** Whether the line is from a javacore, where lines come newest first and name no thread. */
  boolean isHistory() {
    return history;
  }

  void assignTo(long historyThreadId) {
    threadId = historyThreadId;
  }

  @Override
  public long threadId() {
    return threadId;
  }

  @Override
  public Tracepoint tracepoint() {
    return requireNonNull(tracepoint);
  }

  @Override
  public PointType type() {
    return type;
  }

  @Override
  public String text() {
    return new String(bytes, at, end - at, UTF_8).strip();
  }

  private boolean parseTime() {
    long hours = decimal(2, 2);
    long minutes = skip(':') ? decimal(2, 2) : -1;
    long seconds = skip(':') ? decimal(2, 2) : -1;
    history = skip(':');
    if ((hours | minutes | seconds) < 0 || hours > 23 || !(history || skip('.'))) {
      return false;
    }
    int start = at;
    long fraction = decimal(3, 12);
    for (int digits = at - start; digits < 12; digits++) {
      fraction *= 10;
    }
    nanosOfDay = ((hours * 60 + minutes) * 60 + seconds) * 1_000_000_000 + fraction / 1000;
    return fraction >= 0;
  }

  private boolean parseThread() {
    threadId = SHARED_BUFFER;
    if (history) {
      return skip(GMT);
    }
    skipSpaces();
    skip('*');
    if (at + 1 < end && bytes[at] == '0' && (bytes[at + 1] | 0x20) == 'x') {
      at += 2;
    }
    int start = at;
    for (; at < end && at - start < 16 && HexFormat.isHexDigit(bytes[at]); at++) {
      threadId = threadId << 4 | HexFormat.fromHexDigit(bytes[at]);
    }
    return at > start;
  }

  private boolean parseId() throws TraceException {
    skipSpaces();
    int from = at;
    while (at < end && Tracepoints.isComponentCharacter(bytes[at])) {
      at++;
    }
    int to = at;
    long number = skip('.') ? decimal(1, 5) : -1;
    if (to == from || to - from > Tracepoints.MAX_COMPONENT_BYTES || number < 0 || !skipSpaces()) {
      return false;
    }
    tracepoint = tracepoints.find(bytes, from, to, (int) number);
    return true;
  }

  private boolean parseMarks() {
    if (at == end) {
      return false;
    }
    boolean labelled = !history && bytes[at] >= 'A' && bytes[at] <= 'Z';
    boolean unformatted = labelled && (startsWith(APPLICATION) || startsWith(ERROR));
    // An event's own text may start with < or >, so look only where the form has put a mark.
    boolean mayBePair = !labelled || unformatted || startsWith(ENTRY) || startsWith(EXIT);
    if (labelled) {
      while (at < end && bytes[at] > ' ') {
        at++;
      }
    } else if (history) {
      if (!skip('-')) {
        return false;
      }
      mayBePair = at + 2 < end && (bytes[at + 2] != ' ' || bytes[at + 1] != ' ');
    }
    skipSpaces();
    boolean exceptional = !startsWith(ASSERTION) && skip('*');
    skipSpaces();
    if (startsWith(ASSERTION)) {
      type = PointType.ASSERTION;
    } else if (mayBePair && skip('>')) {
      type = PointType.ENTRY;
    } else if (mayBePair && skip('<')) {
      type = exceptional ? PointType.EXCEPTIONAL_EXIT : PointType.EXIT;
    } else if (unformatted || tracepoint().type == PointType.ASSERTION) {
      type = tracepoint().type == PointType.UNKNOWN ? PointType.EVENT : tracepoint().type;
    } else {
      type = PointType.EVENT;
      return history || (labelled ? !mayBePair : skip('-'));
    }
    return true;
  }

  /** -1 if there are too few digits. */
  private long decimal(int minDigits, int maxDigits) {
    int start = at;
    long value = 0;
    for (; at < end && at - start < maxDigits && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
      value = value * 10 + (bytes[at] - '0');
    }
    return at - start < minDigits ? -1 : value;
  }

  private boolean skipSpaces() {
    int start = at;
    while (at < end && (bytes[at] == ' ' || bytes[at] == '\t')) {
      at++;
    }
    return at > start;
  }

  private boolean skip(char expected) {
    boolean found = at < end && bytes[at] == expected;
    at += found ? 1 : 0;
    return found;
  }

  private boolean skip(byte[] expected) {
    boolean found = startsWith(expected);
    at += found ? expected.length : 0;
    return found;
  }

  private boolean startsWith(byte[] expected) {
    return at + expected.length <= end
        && bytes[at] == expected[0]
        && Arrays.equals(bytes, at, at + expected.length, expected, 0, expected.length);
  }
}
