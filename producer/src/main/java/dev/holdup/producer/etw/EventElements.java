package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.read.TraceException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds each {@code <Event>} element in UTF-8 text, so that each can be parsed alone. wevtutil
 * writes no root element, and both tools write characters that XML forbids, which would otherwise
 * end the whole document. What lies between events, such as a DOCTYPE, never reaches a parser.
 */
final class EventElements {
  static final int MAX_EVENT_BYTES = 1 << 20;

  private static final byte[] START = "<Event".getBytes(UTF_8);
  private static final byte[] END = "</Event>".getBytes(UTF_8);
  private static final byte[] COMMENT_START = "<!--".getBytes(UTF_8);
  private static final byte[] COMMENT_END = "-->".getBytes(UTF_8);
  private static final byte[] CDATA_START = "<![CDATA[".getBytes(UTF_8);
  private static final byte[] CDATA_END = "]]>".getBytes(UTF_8);
  private static final int LOOKAHEAD_BYTES = CDATA_START.length;
  private static final int OUTSIDE = -1;

  private final InputStream in;
  private final byte[] buffer = new byte[2 * MAX_EVENT_BYTES];
  private int filled;
  private int at;
  private int start = OUTSIDE;
  private boolean ended;
  private boolean tooLarge;
  private long number;

  EventElements(InputStream utf8) {
    this.in = utf8;
  }

  /** Which event was last returned or refused, counted from 1. */
  long number() {
    return number;
  }

  /** Null at the end. After a {@link TraceException}, the next call goes on past that event. */
  byte @Nullable [] next() throws IOException {
    while (seek((byte) '<')) {
      if (startsWith(END)) {
        at += END.length;
        return take();
      }
      if (startsWith(START) && endsName(at + START.length)) {
        if (start != OUTSIDE || tooLarge) {
          throw refusal("it has no end tag");
        }
        start = at++;
      } else if (startsWith(COMMENT_START)) {
        skipPast(COMMENT_END);
      } else if (startsWith(CDATA_START)) {
        skipPast(CDATA_END);
      } else {
        at++;
      }
    }
    if (start != OUTSIDE || tooLarge) {
      throw refusal("the file ends inside it");
    }
    return null;
  }

  private byte[] take() throws TraceException {
    tooLarge |= start != OUTSIDE && at - start > MAX_EVENT_BYTES;
    if (start == OUTSIDE || tooLarge) {
      throw refusal("it has no start tag");
    }
    // Decoding replaces what is not UTF-8, such as a message in a console's code page.
    byte[] element = new String(buffer, start, at - start, UTF_8).getBytes(UTF_8);
    start = OUTSIDE;
    number++;
    return element;
  }

  private TraceException refusal(String cause) {
    TraceException refusal =
        new TraceException(tooLarge ? "it is larger than the limit of 1 MiB" : cause);
    start = OUTSIDE;
    tooLarge = false;
    number++;
    return refusal;
  }

  private void skipPast(byte[] terminator) throws IOException {
    while (seek(terminator[0]) && !startsWith(terminator)) {
      at++;
    }
  }

  /** Moves to the next such byte, with enough after it in the buffer to tell what it starts. */
  private boolean seek(byte wanted) throws IOException {
    while (true) {
      int limit = ended ? filled : filled - LOOKAHEAD_BYTES;
      for (int i = at; i < limit; i++) {
        if (buffer[i] == wanted) {
          at = i;
          return true;
        }
      }
      at = Math.max(at, limit);
      if (ended) {
        return false;
      }
      refill();
    }
  }

  private void refill() throws IOException {
    if (start != OUTSIDE && at - start > MAX_EVENT_BYTES) {
      tooLarge = true;
      start = OUTSIDE;
    }
    int keepFrom = start == OUTSIDE ? at : start;
    if (keepFrom > 0) {
      System.arraycopy(buffer, keepFrom, buffer, 0, filled - keepFrom);
      filled -= keepFrom;
      at -= keepFrom;
      start = start == OUTSIDE ? OUTSIDE : 0;
    }
    int read = in.read(buffer, filled, buffer.length - filled);
    ended = read < 0;
    filled += Math.max(read, 0);
  }

  private boolean startsWith(byte[] text) {
    int matched = 1;
    while (matched < text.length
        && at + matched < filled
        && buffer[at + matched] == text[matched]) {
      matched++;
    }
    return matched == text.length;
  }

  private boolean endsName(int index) {
    return index < filled && (buffer[index] == '>' || Character.isWhitespace(buffer[index]));
  }
}
