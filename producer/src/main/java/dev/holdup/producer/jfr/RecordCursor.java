package dev.holdup.producer.jfr;

import dev.holdup.event.Hashes;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Steps over a chunk's records without decoding them. Each starts with its size and its type; a
 * checkpoint goes on with a time, a duration, the distance to the checkpoint before it, and flags.
 */
final class RecordCursor {
  static final long METADATA = 0;
  static final long CHECKPOINT = 1;
  private static final int HEADER_COPY_FLAG = 2;

  /** Enough for the start of a checkpoint, and for all of a wait. */
  private static final int MAX_PREFIX_BYTES = 128;

  private static final int WINDOW_BYTES = 16 * 1024;

  private final ChunkFile file;
  private final long limit;
  private final byte[] window = new byte[WINDOW_BYTES];
  private long windowAt = -WINDOW_BYTES;
  private int index;
  private long start;
  private long end;
  private long type;
  private long ticks;
  private long distance;
  private int flags;

  RecordCursor(ChunkFile file, long from, long limit) {
    this.file = file;
    this.end = from;
    this.limit = limit;
  }

  boolean next() throws IOException {
    return moveTo(end);
  }

  /** False, with {@link #end} unchanged, if no whole record is there. */
  boolean moveTo(long at) throws IOException {
    if (at < ChunkHeader.BYTES || at >= limit) {
      return false;
    }
    if (at < windowAt || at + MAX_PREFIX_BYTES > windowAt + WINDOW_BYTES) {
      // The chain of checkpoints is followed backwards.
      windowAt = at < windowAt ? Math.max(0, at + MAX_PREFIX_BYTES - WINDOW_BYTES) : at;
      file.read(ByteBuffer.wrap(window), windowAt);
    }
    index = (int) (at - windowAt);
    long size = number();
    type = number();
    if (type == CHECKPOINT) {
      ticks = number();
      number();
      distance = number();
      flags = window[index++];
    }
    if (size < windowAt + index - at || size > Math.min(limit - at, Integer.MAX_VALUE)) {
      return false;
    }
    start = at;
    end = at + size;
    return true;
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  long type() {
    return type;
  }

  /**
   * A hash of an event's type and of its bytes after the start and the duration; 0 if it is long.
   * Call it at most once for a record.
   */
  long fieldsHash() {
    if (end - start > MAX_PREFIX_BYTES) {
      return 0;
    }
    number();
    number();
    return Hashes.combine(Hashes.of(window, index, (int) (end - windowAt)), type);
  }

  long checkpointTicks() {
    return ticks;
  }

  /** 0 for the first checkpoint. */
  long distanceToPreviousCheckpoint() {
    return distance;
  }

  /** Whether a flush ends here. JDK 8 and 11 have none, though they set the flag meant for it. */
  boolean endsSegment() {
    return type == CHECKPOINT && (flags & HEADER_COPY_FLAG) != 0;
  }

  private long number() {
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      byte next = window[index++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    return value | (window[index++] & 0xFFL) << 56;
  }
}
