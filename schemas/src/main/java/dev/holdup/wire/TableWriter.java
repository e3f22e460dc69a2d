package dev.holdup.wire;

import dev.holdup.event.FieldWriter;
import dev.holdup.event.FinishedSpan;
import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes the part that trace batches and span batches share: a base time, tables of strings,
 * threads and stacks, and an array of items that refer to them.
 */
public final class TableWriter implements FieldWriter {
  private static final int EVENTS_PER_BATCH = 4000;

  /**
   * One more item adds at most two stacks of the longest frames, which leaves a batch under 1 MiB.
   */
  private static final int FULL_BYTES = 256 * 1024;

  private static final int MAX_STACK_CHARS = 64 * 1024;

  private final Map<String, Integer> stringIndexes = new HashMap<>();
  private final Map<ThreadRef, Integer> threadIndexes = new HashMap<>();
  private final Map<Stack, Integer> stackIndexes = new HashMap<>();
  private final AvroOutput strings = new AvroOutput();
  private final AvroOutput threads = new AvroOutput();
  private final AvroOutput stacks = new AvroOutput();
  private final AvroOutput items = new AvroOutput();
  private final int maxItems;
  private int count;
  private long baseMicros;
  private long previousNanos;
  private long shortenedValues;

  public TableWriter() {
    this(EVENTS_PER_BATCH);
  }

  public TableWriter(int maxItems) {
    this.maxItems = maxItems;
  }

  public int count() {
    return count;
  }

  /**
   * Whether an item at this time belongs in a new batch, because this one is full or too long ago.
   */
  public boolean isFullFor(long timeNanos) {
    return count >= maxItems
        || sizeBytes() >= FULL_BYTES
        || (count > 0 && Math.abs(timeNanos - previousNanos) > Limits.MAX_NUMBER);
  }

  public int sizeBytes() {
    return items.size() + strings.size() + stacks.size() + threads.size();
  }

  /** Strings, stacks and numbers that were cut to their limit since the last call. */
  public long takeShortenedValues() {
    long taken = shortenedValues;
    shortenedValues = 0;
    return taken;
  }

  /** Returns the encoding, from the base time on, and starts anew. */
  public byte[] take() {
    AvroOutput out =
        new AvroOutput(sizeBytes() + 64)
            .number(baseMicros)
            .array(stringIndexes.size(), strings)
            .array(threadIndexes.size(), threads)
            .array(stackIndexes.size(), stacks)
            .array(count, items);
    stringIndexes.clear();
    threadIndexes.clear();
    stackIndexes.clear();
    strings.clear();
    threads.clear();
    stacks.clear();
    items.clear();
    count = 0;
    return out.toBytes();
  }

  /** The encoding of a batch with no items. */
  public static byte[] empty(long timeNanos) {
    TableWriter writer = new TableWriter();
    writer.baseMicros = Math.floorDiv(timeNanos, 1000);
    return writer.take();
  }

  @Override
  public TableWriter event(int branch, long timeNanos, ThreadRef thread) {
    items.number(branch).number(nextDelta(timeNanos));
    return thread(thread);
  }

  /** An item of a span batch. */
  void span(FinishedSpan span) {
    long deltaNanos = nextDelta(span.endNanos());
    int thread = indexOf(span.thread());
    int name = referenceTo(span.name());
    int stack = indexOf(span.stack());
    long durationNanos = clamped(span.durationNanos(), 0);
    long childNanos = clamped(span.childNanos(), 0);
    items
        .numbers(deltaNanos, thread, durationNanos, span.kind().ordinal())
        .numbers(name, stack, span.depth(), childNanos);
  }

  private long nextDelta(long timeNanos) {
    if (count++ == 0) {
      baseMicros = Math.floorDiv(timeNanos, 1000);
      previousNanos = baseMicros * 1000;
    }
    long deltaNanos = timeNanos - previousNanos;
    previousNanos = timeNanos;
    return deltaNanos;
  }

  @Override
  public TableWriter number(long value) {
    items.number(clamped(value, -Limits.MAX_NUMBER));
    return this;
  }

  @Override
  public TableWriter duration(long nanos) {
    items.number(clamped(nanos, 0));
    return this;
  }

  private long clamped(long value, long min) {
    if (value >= min && value <= Limits.MAX_NUMBER) {
      return value;
    }
    shortenedValues++;
    return value < min ? min : Limits.MAX_NUMBER;
  }

  @Override
  public TableWriter id(long value) {
    items.number(fit(value));
    return this;
  }

  private static long fit(long id) {
    return id >= -Limits.MAX_NUMBER && id <= Limits.MAX_NUMBER
        ? id
        : Hashes.combine(0, id) >>> 11 | 1;
  }

  @Override
  public TableWriter symbol(Enum<?> value) {
    items.number(value.ordinal());
    return this;
  }

  @Override
  public TableWriter string(String value) {
    items.number(referenceTo(value));
    return this;
  }

  @Override
  public TableWriter thread(ThreadRef value) {
    items.number(indexOf(value));
    return this;
  }

  @Override
  public TableWriter stack(Stack value) {
    items.number(indexOf(value));
    return this;
  }

  private int referenceTo(String value) {
    return value.isEmpty() ? -1 : indexOf(value);
  }

  private int indexOf(ThreadRef value) {
    Integer index = threadIndexes.get(value);
    return index != null ? index : add(value);
  }

  private int indexOf(Stack value) {
    if (value.isEmpty()) {
      return -1;
    }
    Integer index = stackIndexes.get(value);
    return index != null ? index : add(value);
  }

  private int indexOf(String value) {
    Integer index = stringIndexes.get(value);
    return index != null ? index : add(value);
  }

  private int add(String value) {
    if (value.length() > Limits.MAX_STRING_CHARS) {
      shortenedValues++;
    }
    strings.string(Limits.shorten(value));
    stringIndexes.put(value, stringIndexes.size());
    return stringIndexes.size() - 1;
  }

  private int add(ThreadRef thread) {
    if (thread.isNone()) {
      return -1;
    }
    threads.number(fit(thread.processId())).number(fit(thread.threadId()));
    threads.number(referenceTo(thread.name()));
    threadIndexes.put(thread, threadIndexes.size());
    return threadIndexes.size() - 1;
  }

  private int add(Stack stack) {
    List<String> frames = stack.frames();
    int kept = 0;
    int chars = 0;
    while (kept < frames.size() && kept < Limits.MAX_STACK_FRAMES && chars < MAX_STACK_CHARS) {
      chars += Math.min(frames.get(kept++).length(), Limits.MAX_STRING_CHARS);
    }
    if (kept < frames.size()) {
      shortenedValues++;
    }
    stacks.number(kept);
    for (int i = 0; i < kept; i++) {
      stacks.number(indexOf(frames.get(i)));
    }
    stacks.number(0);
    stackIndexes.put(stack, stackIndexes.size());
    return stackIndexes.size() - 1;
  }
}
