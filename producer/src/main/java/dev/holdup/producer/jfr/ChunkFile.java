package dev.holdup.producer.jfr;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * One chunk at a time in a temporary file, because the JDK reads only files, and applies a file's
 * first clock to all its chunks. The JDK sees only a range whose framing has been checked, since it
 * loops for ever on some that are malformed.
 *
 * <pre>header, rewritten | a record that reaches to the range's start | the chunk's records</pre>
 *
 * Positions in this class's interface are those of the original chunk.
 */
final class ChunkFile implements Closeable {
  /** The size, as a number of nine bytes, and the type of the record that is put in. */
  private static final int SHIFT = 10;

  private final Path path = Files.createTempFile("holdup-chunk", ".jfr");
  private final FileChannel channel =
      FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
  private @Nullable ChunkHeader header;
  private long checkedEnd;
  private long metadataAt;
  private @Nullable ChunkHeader flushed;

  ChunkFile() throws IOException {
    // Ctrl-C ends the process without closing this.
    path.toFile().deleteOnExit();
  }

  void restart(ChunkHeader next) throws IOException {
    header = next;
    checkedEnd = ChunkHeader.BYTES;
    metadataAt = 0;
    flushed = null;
    channel.truncate(0).position(ChunkHeader.BYTES + SHIFT);
  }

  /** Takes the bytes that follow the header. */
  OutputStream appender() {
    return new BufferedOutputStream(
        CloseShieldOutputStream.wrap(Channels.newOutputStream(channel)));
  }

  ChunkHeader header() {
    return Objects.requireNonNull(header);
  }

  long sizeBytes() throws IOException {
    return channel.position() - SHIFT;
  }

  /**
   * Checks the framing of the records that have been appended, up to the first that is not whole.
   */
  void check() throws IOException {
    RecordCursor records = new RecordCursor(this, checkedEnd, sizeBytes());
    while (records.next()) {
      if (records.type() == RecordCursor.METADATA) {
        metadataAt = records.start();
      } else if (records.endsSegment()) {
        flushed =
            header()
                .endingAt(
                    records.end(),
                    records.start(),
                    metadataAt,
                    header().nanosSinceStart(records.checkpointTicks()));
      }
    }
    checkedEnd = records.end();
  }

  /** The checked records, if the constants and metadata that the header points to are there. */
  Optional<ChunkHeader> asDeclared() throws IOException {
    ChunkHeader declared = header();
    return ifLinked(
        declared.endingAt(
            checkedEnd, declared.checkpointAt(), declared.metadataAt(), declared.durationNanos()));
  }

  /** The checked records up to the last flush, which can be read without anything after them. */
  Optional<ChunkHeader> asFlushed() throws IOException {
    return flushed == null ? Optional.empty() : ifLinked(flushed);
  }

  private Optional<ChunkHeader> ifLinked(ChunkHeader extent) throws IOException {
    RecordCursor records = new RecordCursor(this, ChunkHeader.BYTES, sizeBytes());
    if (!records.moveTo(extent.metadataAt()) || records.type() != RecordCursor.METADATA) {
      return Optional.empty();
    }
    long at = extent.checkpointAt();
    while (records.moveTo(at) && records.type() == RecordCursor.CHECKPOINT) {
      long distance = records.distanceToPreviousCheckpoint();
      if (distance >= 0) {
        return distance == 0 ? Optional.of(extent) : Optional.empty();
      }
      at += distance;
    }
    return Optional.empty();
  }

  /** A file in which the JDK finds the events from {@code from} to the extent's end. */
  Path expose(long from, ChunkHeader extent) throws IOException {
    ByteBuffer start = ByteBuffer.allocate(ChunkHeader.BYTES + SHIFT);
    extent
        .endingAt(
            extent.sizeBytes() + SHIFT,
            extent.checkpointAt() + SHIFT,
            extent.metadataAt() + SHIFT,
            extent.durationNanos())
        .writeTo(start);
    long skippedBytes = from - ChunkHeader.BYTES + SHIFT;
    for (int shift = 0; shift < 56; shift += 7) {
      start.put((byte) (skippedBytes >>> shift | 0x80));
    }
    start.put((byte) 0).put((byte) RecordCursor.METADATA).flip();
    while (start.hasRemaining()) {
      channel.write(start, start.position());
    }
    return path;
  }

  /** Fills the buffer, or as much of it as the file allows. */
  void read(ByteBuffer into, long at) throws IOException {
    int read = 0;
    while (into.hasRemaining() && read >= 0) {
      read = channel.read(into, at + SHIFT + into.position());
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
    Files.deleteIfExists(path);
  }
}
