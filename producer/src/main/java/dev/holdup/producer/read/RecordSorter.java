package dev.holdup.producer.read;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Sorts a reader's raw records by time, then by a tie-break, then by arrival. It holds at most 48
 * MiB, and spills sorted runs to temporary files beyond that.
 */
public final class RecordSorter implements Closeable {
  private static final long DEFAULT_MEMORY_BYTES = 48L << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 64;
  private static final int RUN_BUFFER_BYTES = 64 * 1024;

  /**
   * Time, tie-break and length. They move in one call, since each call on a stream takes a lock.
   */
  private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;

  private static final Comparator<Entry> ORDER =
      (a, b) ->
          a.time != b.time ? Long.compare(a.time, b.time) : Long.compare(a.tieBreak, b.tieBreak);

  /** Receives the records in order. */
  public interface Visitor {
    void accept(long time, byte[] record) throws IOException;
  }

  private final long memoryBytes;
  private final List<Entry> entries = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private long heldBytes;

  public RecordSorter() {
    this(DEFAULT_MEMORY_BYTES);
  }

  RecordSorter(long memoryBytes) {
    this.memoryBytes = memoryBytes;
  }

  /** The sorter keeps {@code record}, so the caller must not change it. */
  public void add(long time, long tieBreak, byte[] record) throws IOException {
    entries.add(new Entry(time, tieBreak, record));
    heldBytes += record.length + ENTRY_OVERHEAD_BYTES;
    if (heldBytes > memoryBytes) {
      spill();
    }
  }

  /** Hands over every record. Call it once. */
  public void drain(Visitor visitor) throws IOException {
    if (runs.isEmpty()) {
      entries.sort(ORDER);
      for (Entry entry : entries) {
        visitor.accept(entry.time, entry.record);
      }
      return;
    }
    spill();
    PriorityQueue<Run> merge =
        new PriorityQueue<>(
            Comparator.<Run, Entry>comparing(run -> run.head, ORDER)
                .thenComparingInt(run -> run.index));
    for (Run run : runs) {
      if (run.advance()) {
        merge.add(run);
      }
    }
    for (Run run = merge.poll(); run != null; run = merge.poll()) {
      visitor.accept(run.head.time, run.head.record);
      if (run.advance()) {
        merge.add(run);
      }
    }
  }

  private void spill() throws IOException {
    entries.sort(ORDER);
    Run run = new Run(runs.size(), entries.size());
    runs.add(run);
    OutputStream out =
        new BufferedOutputStream(Channels.newOutputStream(run.file), RUN_BUFFER_BYTES);
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    for (Entry entry : entries) {
      header.clear().putLong(entry.time).putLong(entry.tieBreak).putInt(entry.record.length);
      out.write(header.array());
      out.write(entry.record);
    }
    out.flush();
    run.file.position(0);
    entries.clear();
    heldBytes = 0;
  }

  @Override
  public void close() throws IOException {
    for (Run run : runs) {
      run.file.close();
    }
  }

  private static final class Entry {
    final long time;
    final long tieBreak;
    final byte[] record;

    Entry(long time, long tieBreak, byte[] record) {
      this.time = time;
      this.tieBreak = tieBreak;
      this.record = record;
    }
  }

  private static final class Run {
    final int index;
    final FileChannel file =
        FileChannel.open(
            Files.createTempFile("holdup-sort", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    final DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(Channels.newInputStream(file), RUN_BUFFER_BYTES));
    final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    int remaining;
    Entry head = new Entry(0, 0, new byte[0]);

    Run(int index, int count) throws IOException {
      this.index = index;
      this.remaining = count;
    }

    boolean advance() throws IOException {
      if (remaining-- == 0) {
        return false;
      }
      in.readFully(header.clear().array());
      head = new Entry(header.getLong(), header.getLong(), new byte[header.getInt()]);
      in.readFully(head.record);
      return true;
    }
  }
}
