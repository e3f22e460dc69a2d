package dev.holdup.producer.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;

/**
 * Lines of UTF-8 as ranges of a reused buffer, without their LF or CRs, so that a reader makes
 * strings only of what it keeps.
 */
public final class LineReader {
  /** A longer line is cut here, and {@link #wasCut} says so. */
  public static final int MAX_LINE_BYTES = 1 << 20;

  private final InputStream in;
  private final byte[] buffer = new byte[2 * MAX_LINE_BYTES];
  private int filled;
  private int next;
  private int start;
  private int end;
  private long number;
  private boolean cut;
  private boolean terminated;

  public LineReader(InputStream utf8) {
    this.in = utf8;
  }

  /** Moves to the next line; false at the end of the input. */
  public boolean next() throws IOException {
    start = next;
    cut = false;
    int scanned = start;
    while (true) {
      while (scanned < filled && buffer[scanned] != '\n') {
        scanned++;
      }
      terminated = scanned < filled;
      if (terminated) {
        break;
      }
      scanned = makeRoom();
      int read = in.read(buffer, filled, buffer.length - filled);
      if (read < 0) {
        if (filled == start) {
          next = start;
          return false;
        }
        break;
      }
      filled += read;
    }
    next = terminated ? scanned + 1 : scanned;
    cut |= scanned - start > MAX_LINE_BYTES;
    end = Math.min(scanned, start + MAX_LINE_BYTES);
    while (end > start && buffer[end - 1] == '\r') {
      end--;
    }
    number++;
    return true;
  }

  /** Moves the unfinished line to the front, cut to the limit, and returns its length. */
  private int makeRoom() {
    cut |= filled - start > MAX_LINE_BYTES;
    filled = Math.min(filled - start, MAX_LINE_BYTES);
    System.arraycopy(buffer, start, buffer, 0, filled);
    start = 0;
    return filled;
  }

  public byte[] buffer() {
    return buffer;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  /** Counted from 1. */
  public long number() {
    return number;
  }

  public boolean wasCut() {
    return cut;
  }

  /** False for a last line with no line break, which may be the half of a line. */
  public boolean isTerminated() {
    return terminated;
  }

  public String text() {
    return new String(buffer, start, end - start, UTF_8);
  }
}
