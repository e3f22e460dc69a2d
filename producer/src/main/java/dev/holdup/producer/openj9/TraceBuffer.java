package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdup.producer.read.TraceException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One record of a binary trace: one buffer of one thread, and a cursor over its entries. An entry's
 * length comes last, so they are found backwards.
 *
 * <pre>
 * record  0 newest ticks  8 ticks at start  16 ticks and 24 ms when written  32 thread id
 *         56 offset of the data  60 offset of the newest entry's last byte  64 thread name
 * entry   id:3  low ticks:4  n:4  component:n  arguments  length:1
 *         00 00 HH 04        the entry before this is HH * 256 bytes longer than it says
 *         00 00 00 u32 08    the high ticks of all older entries
 *         00 01 00 u32 08    so many buffers were dropped
 * </pre>
 */
final class TraceBuffer implements Hit {
  static final int NEWEST_TICKS = 0;
  static final int START_TICKS = 8;
  static final int WRITTEN_TICKS = 16;
  static final int WRITTEN_MILLIS = 24;
  static final int THREAD_ID = 32;
  static final int DATA_OFFSET = 56;
  static final int LAST_BYTE_OFFSET = 60;
  static final int NAME_OFFSET = 64;

  private static final int COMPONENT_OFFSET = 11;
  private static final int FIRST_ID = 257;
  private static final byte[] INTERNAL = "INTERNALTRACECOMPONENT".getBytes(UTF_8);
  private static final byte[] DG = "dg".getBytes(UTF_8);
  private static final Template ASSERTION = new Template(Declaration.ASSERTION_TEMPLATE);
  private static final Pattern ASSERTION_TEXT =
      Pattern.compile(
          Pattern.quote(Declaration.ASSERTION_PREFIX)
              + "[ -~]{1,300}\\.[ch](pp)?:\\d{1,6}: \\([ -~]*\\)");

  private final byte[] bytes;
  private final ByteBuffer data;
  private final ByteBuffer arguments;
  private final int pointerBytes;
  private final long threadId;
  private final String threadName;
  private final StringBuilder scratch = new StringBuilder();

  /** Newest first, three for each entry: its ticks, its start and the offset of its length. */
  private long[] entries = new long[3 * 128];

  private int count;
  private boolean partial;
  private int current;
  private @Nullable Tracepoint tracepoint;

  /** {@code bytes} are the data in the order of writing, up to the newest entry's last byte. */
  TraceBuffer(ByteBuffer record, byte[] bytes, int pointerBytes) {
    this.bytes = bytes;
    this.data = ByteBuffer.wrap(bytes).order(record.order());
    this.arguments = ByteBuffer.wrap(bytes).order(record.order());
    this.pointerBytes = pointerBytes;
    this.threadId = record.getLong(THREAD_ID);
    this.threadName =
        Template.terminatedString(record.limit(record.getInt(DATA_OFFSET)).position(NAME_OFFSET));
    findEntries(record.getLong(NEWEST_TICKS) >>> 32);
    current = count;
  }

  /** Moves to the next newer entry. */
  boolean advance() {
    return --current >= 0;
  }

  boolean isAtFirst() {
    return current == count - 1;
  }

  /** Whether the data starts with something that is no whole entry, as is normal in a ring. */
  boolean isPartial() {
    return partial;
  }

  long heapBytes() {
    return bytes.length + (long) entries.length * Long.BYTES + 256;
  }

  long ticks() {
    return entries[3 * current];
  }

  String threadName() {
    return threadName;
  }

  /** 0 unless the current entry is a notice of dropped buffers. */
  long lostBuffers() {
    return end() - start() < COMPONENT_OFFSET
        ? Math.max(1, Integer.toUnsignedLong(data.getInt(start() + 3)))
        : 0;
  }

  /** Makes the current entry a {@link Hit}. */
  void resolve(Tracepoints tracepoints) throws TraceException {
    int id = ((bytes[start() + 1] & 0xFF) << 8 | (bytes[start() + 2] & 0xFF)) & 0x3FFF;
    int from = start() + COMPONENT_OFFSET;
    int to = argumentsStart();
    tracepoint =
        Arrays.equals(bytes, from, to, INTERNAL, 0, INTERNAL.length)
            ? tracepoints.find(DG, 0, DG.length, id)
            : tracepoints.find(bytes, from, to, id - FIRST_ID);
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
    return tracepoint().type == PointType.UNKNOWN && looksLikeAssertion()
        ? PointType.ASSERTION
        : tracepoint().type;
  }

  @Override
  public String text() {
    return format(tracepoint().type == PointType.UNKNOWN ? ASSERTION : tracepoint().template)
        .strip();
  }

  /** With no catalogue, a source file, a line and a bracketed condition give an assertion away. */
  private boolean looksLikeAssertion() {
    return bytes[end() - 1] == 0
        && bytes[end() - 2] == ')'
        && ASSERTION_TEXT.matcher(format(ASSERTION)).matches();
  }

  private String format(Template template) {
    return template.format(
        arguments.limit(end()).position(argumentsStart()), pointerBytes, scratch);
  }

  private int start() {
    return (int) entries[3 * current + 1];
  }

  private int end() {
    return (int) entries[3 * current + 2];
  }

  private int argumentsStart() {
    return start() + COMPONENT_OFFSET + data.getInt(start() + 7);
  }

  private void findEntries(long newestHighTicks) {
    long highTicks = newestHighTicks;
    int last = bytes.length - 1;
    while (last >= 0 && bytes[last] != 0) {
      int length = bytes[last] & 0xFF;
      if (length == 4 && last >= 4) {
        length = (bytes[last - 1] & 0xFF) << 8 | (bytes[last - 4] & 0xFF);
        last -= 4;
      }
      int start = last + 1 - length;
      if (start >= 0 && length == 8 && bytes[start + 1] == 0) {
        highTicks = Integer.toUnsignedLong(data.getInt(start + 3));
      } else if (start >= 0 && length == 8 && bytes[start + 1] == 1) {
        // A notice has no time of its own, so it takes that of the entry after it.
        add(count == 0 ? highTicks << 32 : entries[3 * (count - 1)], start, last);
      } else if (start >= 0 && length > COMPONENT_OFFSET && hasComponent(start, last)) {
        add(highTicks << 32 | Integer.toUnsignedLong(data.getInt(start + 3)), start, last);
      } else {
        partial = true;
        return;
      }
      last = start - 1;
    }
  }

  private boolean hasComponent(int start, int last) {
    int from = start + COMPONENT_OFFSET;
    int length = data.getInt(start + 7);
    if (length < 1 || length > Tracepoints.MAX_COMPONENT_BYTES || from + length > last) {
      return false;
    }
    for (int at = from; at < from + length; at++) {
      if (!Tracepoints.isComponentCharacter(bytes[at]) && bytes[at] != '.') {
        return false;
      }
    }
    return true;
  }

  private void add(long ticks, int start, int last) {
    if (3 * count == entries.length) {
      entries = Arrays.copyOf(entries, 2 * entries.length);
    }
    entries[3 * count] = ticks;
    entries[3 * count + 1] = start;
    entries[3 * count++ + 2] = last;
  }
}
