package dev.holdup.producer.ingest;

import dev.holdup.producer.read.TraceException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a file, or of one wrapping inside it. A failure to read looks like the end, so that
 * a reader keeps all that came before; {@link #failure} tells the two apart. Closing does nothing.
 */
final class Layer extends InputStream {
  /** Is told how many bytes were read, and may refuse more. */
  interface Meter {
    void add(int bytes) throws IOException;
  }

  private static final int MIN_PIECE_BYTES = 64;
  private static final int MAX_PIECE_BYTES = 16 * 1024;

  private final InputStream in;
  private final String what;
  private final @Nullable Layer outer;
  private final Meter meter;
  private Runnable beforeWaiting = () -> {};
  private @Nullable String failure;
  private long position;
  private boolean ended;

  Layer(InputStream in, String what, @Nullable Layer outer, Meter meter) {
    this.in = in;
    this.what = what;
    this.outer = outer;
    this.meter = meter;
  }

  /** Runs the action, on the reading thread, whenever the file or pipe has nothing ready. */
  void beforeWaiting(Runnable action) {
    if (outer == null) {
      beforeWaiting = action;
    } else {
      outer.beforeWaiting(action);
    }
  }

  /** Why the content ended early. The outermost cause explains those inside it. */
  Optional<String> failure() {
    Optional<String> outside = outer == null || !ended ? Optional.empty() : outer.failure();
    return outside.or(() -> Optional.ofNullable(failure));
  }

  /** Reads to the end, where checksums are. */
  void drain() throws IOException {
    IOUtils.consume(this);
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    if (ended) {
      return -1;
    }
    try {
      if (outer == null && in.available() == 0) {
        beforeWaiting.run();
      }
      // A decompressor that fails gives up the whole piece, so pieces are small beside what is
      // safe.
      long piece =
          outer == null ? length : Math.min(MIN_PIECE_BYTES + position / 64, MAX_PIECE_BYTES);
      int read = in.read(buffer, offset, (int) Math.min(length, piece));
      ended = read < 0;
      position += Math.max(read, 0);
      meter.add(Math.max(read, 0));
      return read;
    } catch (IOException e) {
      ended = true;
      failure =
          e instanceof TraceException
              ? e.getMessage()
              : what + " cannot be read past byte " + position + ": " + Findings.cause(e);
      return -1;
    }
  }
}
