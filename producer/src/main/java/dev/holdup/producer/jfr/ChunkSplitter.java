package dev.holdup.producer.jfr;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into chunks. A chunk ends where its header says, or sooner if another begins: that
 * is how a cut file looks after {@code cat}.
 */
final class ChunkSplitter {
  private final InputStream in;
  private final byte[] buffer = new byte[256 * 1024];
  private int position;
  private int limit;
  private long offset;
  private long chunkOffset;
  private @Nullable ChunkHeader current;

  ChunkSplitter(InputStream in) {
    this.in = in;
  }

  /** How many bytes have been consumed. */
  long offset() {
    return offset;
  }

  /** Moves to the next header or to the end, and returns how many bytes lay before it. */
  long skipToHeader() throws IOException {
    return transfer(Long.MAX_VALUE, OutputStream.nullOutputStream(), true);
  }

  /** Copies the chunk that starts here; false at the end of the stream. */
  boolean copyTo(ChunkFile chunk) throws IOException {
    if (!fill(ChunkHeader.BYTES)) {
      return false;
    }
    ChunkHeader header = ChunkHeader.parse(buffer, position);
    current = header;
    chunkOffset = offset;
    consume(ChunkHeader.BYTES);
    // The size is not filled in before the first flush.
    long bodyBytes =
        header.sizeBytes() > ChunkHeader.BYTES
            ? header.sizeBytes() - ChunkHeader.BYTES
            : Long.MAX_VALUE;
    chunk.restart(header);
    try (OutputStream body = chunk.appender()) {
      transfer(bodyBytes, body, false);
    }
    return true;
  }

  private long transfer(long maxBytes, OutputStream out, boolean betweenChunks) throws IOException {
    long moved = 0;
    while (moved < maxBytes && fill(1) && !atHeader(betweenChunks)) {
      int end = position + (int) Math.min(limit - position, maxBytes - moved);
      int at = position + 1;
      while (at < end && (buffer[at] != 'F' || (at + 1 < limit && buffer[at + 1] != 'L'))) {
        at++;
      }
      out.write(buffer, position, at - position);
      moved += at - position;
      consume(at - position);
    }
    return moved;
  }

  private boolean atHeader(boolean betweenChunks) throws IOException {
    if (buffer[position] != 'F'
        || !fill(ChunkHeader.MAGIC_BYTES)
        || !ChunkHeader.hasMagic(buffer, position)
        || !fill(ChunkHeader.BYTES)) {
      return false;
    }
    ChunkHeader found = ChunkHeader.parse(buffer, position);
    if (current != null && found.startNanos() == current.startNanos()) {
      // Every flush ends with a copy of the chunk's own header, which states the size up to there.
      return betweenChunks && found.sizeBytes() != offset - chunkOffset + ChunkHeader.BYTES;
    }
    return found.isPlausible();
  }

  private void consume(int bytes) {
    position += bytes;
    offset += bytes;
  }

  private boolean fill(int bytes) throws IOException {
    while (limit - position < bytes) {
      System.arraycopy(buffer, position, buffer, 0, limit - position);
      limit -= position;
      position = 0;
      int read = in.read(buffer, limit, buffer.length - limit);
      if (read < 0) {
        return false;
      }
      limit += read;
    }
    return true;
  }
}
