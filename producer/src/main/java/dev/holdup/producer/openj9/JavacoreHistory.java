package dev.holdup.producer.openj9;

import dev.holdup.producer.read.RecordSorter;
import dev.holdup.producer.read.TraceSink;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroOutput;
import java.io.Closeable;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Collects the history sections of a javacore, which run newest first, and replays them in order.
 */
final class JavacoreHistory implements Closeable {
  private static final Pattern DATE =
      Pattern.compile(
          "1TIDATETIME(UTC)? +Date: (2[01]\\d\\d/\\d\\d/\\d\\d at \\d\\d:\\d\\d:\\d\\d)");
  private static final DateTimeFormatter DATE_FORMAT =
      DateTimeFormatter.ofPattern("uuuu/MM/dd 'at' HH:mm:ss", Locale.ROOT);
  private static final Pattern SECTION =
      Pattern.compile("1STGCHTYPE|1XECTHTYPE.{0,80}J9VMThread:0x(\\p{XDigit}{1,16})");

  /**
   * The times of a javacore's two histories can be half a second apart for one event. So the
   * thread's view of a collection cannot be lined up with the GC history's, and is left out.
   */
  private static final Set<BuiltIn.Role> STOPS =
      EnumSet.of(
          BuiltIn.Role.GC_BEGIN,
          BuiltIn.Role.GC_END,
          BuiltIn.Role.EXCLUSIVE_REQUESTED,
          BuiltIn.Role.EXCLUSIVE_ACQUIRED,
          BuiltIn.Role.EXCLUSIVE_RELEASING,
          BuiltIn.Role.EXCLUSIVE_RELEASED);

  private final RecordSorter sorter = new RecordSorter();
  private DayCounter days = DayCounter.backwards();
  private long threadId = Hit.SHARED_BUFFER;
  private boolean dated;
  private boolean datedInUtc;
  private boolean sectionPlaced;
  private long lines;
  private boolean anyGcHistory;

  /** The dump's time or, with no date, that of the first history line. */
  private long anchorNanos;

  private long sectionOffsetNanos;
  private long oldestNanos;

  /** Whether a line that is no tracepoint tells the date, or starts a section. */
  boolean readHeading(String line) {
    Matcher date = DATE.matcher(line);
    if (date.lookingAt()) {
      readDate(date.group(2), date.group(1) != null);
      return true;
    }
    Matcher section = SECTION.matcher(line);
    if (!section.lookingAt()) {
      return false;
    }
    threadId =
        section.group(1) == null ? Hit.SHARED_BUFFER : Long.parseUnsignedLong(section.group(1), 16);
    days = DayCounter.backwards();
    sectionPlaced = false;
    return true;
  }

  void add(long nanosOfDay, byte[] line) throws IOException {
    long timeNanos = days.next(nanosOfDay);
    if (!sectionPlaced) {
      sectionPlaced = true;
      sectionOffsetNanos = startOfDay(nanosOfDay);
      oldestNanos = Long.MAX_VALUE;
    }
    timeNanos += sectionOffsetNanos;
    anyGcHistory |= threadId == Hit.SHARED_BUFFER;
    // Sorting by this keeps a section's order even where the clock was set back.
    oldestNanos = Math.min(oldestNanos, timeNanos);
    sorter.add(
        oldestNanos,
        -lines++,
        new AvroOutput().number(timeNanos).number(threadId).bytes(line).toBytes());
  }

  void replay(TextLine parser, Translator translator, TraceSink sink) throws IOException {
    if (lines == 0) {
      return;
    }
    if (dated) {
      sink.wallClock(0);
    }
    sink.blindSpot(
        "A javacore keeps only the latest GC events, and those of the thread that was dumping.");
    sorter.drain(
        (unusedKey, record) -> {
          AvroInput in = new AvroInput(record, 0);
          long timeNanos = in.number();
          long writer = in.number();
          byte[] line = in.bytes();
          parser.parse(line, 0, line.length);
          parser.assignTo(writer);
          if (anyGcHistory
              && writer != Hit.SHARED_BUFFER
              && STOPS.contains(parser.tracepoint().builtIn.role())) {
            sink.count("ignoredEvents", 1);
          } else {
            translator.accept(timeNanos, parser);
          }
        });
  }

  /** History is in UTC. Against a local date, the nearest day is the best guess. */
  private long startOfDay(long newestNanosOfDay) {
    if (!dated && lines == 0) {
      anchorNanos = newestNanosOfDay;
    }
    long leadNanos = datedInUtc ? TimeUnit.MINUTES.toNanos(10) : DayCounter.DAY_NANOS / 2;
    return Math.floorDiv(anchorNanos + leadNanos - newestNanosOfDay, DayCounter.DAY_NANOS)
        * DayCounter.DAY_NANOS;
  }

  private void readDate(String text, boolean utc) {
    if ((datedInUtc && !utc) || (lines > 0 && !dated)) {
      return;
    }
    try {
      anchorNanos =
          TimeUnit.SECONDS.toNanos(
              LocalDateTime.parse(text, DATE_FORMAT).toEpochSecond(ZoneOffset.UTC));
    } catch (DateTimeException impossibleDate) {
      return; // The source is then flagged as having no wall clock.
    }
    dated = true;
    datedInUtc = utc;
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }
}
