package dev.holdup.sinks.export;

import com.fasterxml.sort.DataReader;
import com.fasterxml.sort.DataReaderFactory;
import com.fasterxml.sort.DataWriter;
import com.fasterxml.sort.DataWriterFactory;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.FinishedSpan;
import dev.holdup.event.ThreadRef;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A span on its way through the sort.
 *
 * @param offset of its batch on the spans topic
 * @param keyed whether it was paired by key, and so does not belong to one thread's nesting
 * @param stack its innermost frames, one on a line
 */
record ExportedSpan(
    ThreadRef thread,
    long startNanos,
    long durationNanos,
    SpanKind kind,
    String name,
    boolean keyed,
    String stack,
    long offset) {
  /** Thread by thread, each span before those inside it. */
  static final Comparator<ExportedSpan> ORDER =
      Comparator.<ExportedSpan>comparingLong(span -> span.thread.processId())
          .thenComparingLong(span -> span.thread.threadId())
          .thenComparingLong(ExportedSpan::startNanos)
          .thenComparingLong(span -> -span.durationNanos);

  /** With the longest frames, this still fits the 64 KiB of {@code writeUTF}. */
  private static final int STACK_FRAMES = 16;

  private static final SpanKind[] KINDS = SpanKind.values();
  private static final int OBJECT_OVERHEAD_BYTES = 250;

  static ExportedSpan of(FinishedSpan span, long offset) {
    List<String> frames = span.stack().frames();
    String stack = String.join("\n", frames.subList(0, Math.min(STACK_FRAMES, frames.size())));
    return new ExportedSpan(
        span.thread(),
        span.startNanos(),
        span.durationNanos(),
        span.kind(),
        span.name(),
        span.depth() < 0,
        stack,
        offset);
  }

  long endNanos() {
    return startNanos + durationNanos;
  }

  /** Spans for the sorter, which asks for each one's size to bound its memory. */
  abstract static class Source extends DataReader<ExportedSpan> {
    @Override
    public int estimateSizeInBytes(ExportedSpan span) {
      return OBJECT_OVERHEAD_BYTES
          + 2 * (span.name.length() + span.stack.length() + span.thread.name().length());
    }
  }

  /** Writes the sorter's temporary files. */
  static final class RunWriters extends DataWriterFactory<ExportedSpan> {
    @Override
    public DataWriter<ExportedSpan> constructWriter(OutputStream file) {
      return new RunWriter(file);
    }
  }

  /** Reads the sorter's temporary files. */
  static final class RunReaders extends DataReaderFactory<ExportedSpan> {
    @Override
    public DataReader<ExportedSpan> constructReader(InputStream file) {
      return new RunReader(file);
    }
  }

  private static final class RunWriter extends DataWriter<ExportedSpan> {
    private final DataOutputStream out;

    RunWriter(OutputStream file) {
      out = new DataOutputStream(new BufferedOutputStream(file));
    }

    @Override
    public void writeEntry(ExportedSpan span) throws IOException {
      out.writeByte(span.kind.ordinal());
      out.writeLong(span.thread.processId());
      out.writeLong(span.thread.threadId());
      out.writeUTF(span.thread.name());
      out.writeLong(span.startNanos);
      out.writeLong(span.durationNanos);
      out.writeUTF(span.name);
      out.writeBoolean(span.keyed);
      out.writeUTF(span.stack);
      out.writeLong(span.offset);
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }

  private static final class RunReader extends Source {
    private final DataInputStream in;
    private boolean closed;

    RunReader(InputStream file) {
      in = new DataInputStream(new BufferedInputStream(file));
    }

    @Override
    public @Nullable ExportedSpan readNext() throws IOException {
      int kind = closed ? -1 : in.read();
      if (kind < 0) {
        return null;
      }
      ThreadRef thread = new ThreadRef(in.readLong(), in.readLong(), in.readUTF());
      return new ExportedSpan(
          thread,
          in.readLong(),
          in.readLong(),
          KINDS[kind],
          in.readUTF(),
          in.readBoolean(),
          in.readUTF(),
          in.readLong());
    }

    @Override
    public void close() throws IOException {
      closed = true;
      in.close();
    }
  }
}
