package dev.holdup.sinks.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import dev.holdup.event.ThreadRef;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Writes spans, given in {@link ExportedSpan#ORDER}, as Chrome trace events. Viewers reject
 * complete events that overlap in part on one thread, so a span that would is an asynchronous pair
 * instead.
 */
final class ChromeTraceWriter {
  /** Perfetto drops slices that are nested deeper. */
  private static final int MAX_DEPTH = 500;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private final JsonGenerator json;
  private final String sourceName;
  private final long baseNanos;

  /** The ends of the complete events that enclose the latest start, outermost first. */
  private final long[] enclosingEndNanos = new long[MAX_DEPTH];

  private int depth;
  private @Nullable ThreadRef thread;
  private int pid;
  private int tid;
  private int nextStandInId = Integer.MAX_VALUE;
  private long spans;

  /**
   * Times count from {@code baseMicros}, because a double holds epoch microseconds only to 0.25.
   */
  ChromeTraceWriter(OutputStream out, String sourceName, long baseMicros) throws IOException {
    this.json = JSON.createGenerator(out).setPrettyPrinter(new EventPerLine());
    this.sourceName = sourceName;
    this.baseNanos = baseMicros * 1000;
    json.writeStartObject();
    json.writeObjectFieldStart("otherData");
    json.writeNumberField("baseEpochMicros", baseMicros);
    json.writeEndObject();

    json.writeArrayFieldStart("traceEvents");
  }

  void write(ExportedSpan span) throws IOException {
    enter(span.thread());
    spans++;
    if (!span.keyed() && nest(span)) {
      startEvent("X", span, span.startNanos());
      writeMicros("dur", span.durationNanos());
      endEvent(span.stack());
    } else {
      startEvent("b", span, span.startNanos());
      writePairId();
      endEvent(span.stack());
      startEvent("e", span, span.endNanos());
      writePairId();
      endEvent("");
    }
  }

  /** Completes the document, and returns how many spans it holds. */
  long finish() throws IOException {
    nameThread();
    json.writeEndArray();
    json.writeEndObject();
    json.writeRaw('\n');
    json.close();
    return spans;
  }

  private boolean nest(ExportedSpan span) {
    while (depth > 0 && enclosingEndNanos[depth - 1] <= span.startNanos()) {
      depth--;
    }
    if (depth == MAX_DEPTH || (depth > 0 && span.endNanos() > enclosingEndNanos[depth - 1])) {
      return false;
    }
    enclosingEndNanos[depth++] = span.endNanos();
    return true;
  }

  private void enter(ThreadRef next) throws IOException {
    ThreadRef current = thread;
    if (current != null && current.isSameThread(next)) {
      thread = next.name().isEmpty() ? current : next;
      return;
    }
    nameThread();
    thread = next;
    depth = 0;
    tid = viewerId(next.threadId());
    if (current == null || current.processId() != next.processId()) {
      pid = viewerId(next.processId());
      writeName("process_name", sourceName);
    }
  }

  /** Viewers want 32 bits, and give 0 a meaning of its own. */
  private int viewerId(long id) {
    return id > 0 && id <= Integer.MAX_VALUE ? (int) id : nextStandInId--;
  }

  /** Comes after a thread's spans, since a thread goes by its last name. */
  private void nameThread() throws IOException {
    if (thread != null) {
      writeName("thread_name", thread.isNone() ? "no thread" : thread.displayName());
    }
  }

  private void writeName(String what, String name) throws IOException {
    startEvent("M", what);
    json.writeObjectFieldStart("args");
    json.writeStringField("name", name);
    json.writeEndObject();
    json.writeEndObject();
  }

  private void startEvent(String phase, String name) throws IOException {
    json.writeStartObject();
    json.writeStringField("ph", phase);
    json.writeStringField("name", name);
    json.writeNumberField("pid", pid);
    json.writeNumberField("tid", tid);
  }

  private void startEvent(String phase, ExportedSpan span, long timeNanos) throws IOException {
    startEvent(phase, span.name().isEmpty() ? span.kind().name() : span.name());
    json.writeStringField("cat", "holdup," + span.kind().name());
    writeMicros("ts", timeNanos - baseNanos);
  }

  /** Unique in the file, because Perfetto takes it as global. Older viewers do not know id2. */
  private void writePairId() throws IOException {
    json.writeStringField("id", "0x" + Long.toHexString(spans));
  }

  private void writeMicros(String field, long nanos) throws IOException {
    json.writeNumberField(field, BigDecimal.valueOf(nanos, 3));
  }

  private void endEvent(String stack) throws IOException {
    json.writeObjectFieldStart("args");
    if (!stack.isEmpty()) {
      json.writeStringField("stack", stack);
    }
    json.writeEndObject();
    json.writeEndObject();
  }

  /** Lets line tools such as grep and head work on the file. */
  private static final class EventPerLine extends MinimalPrettyPrinter {
    private static final long serialVersionUID = 1;

    @Override
    public void beforeArrayValues(JsonGenerator generator) throws IOException {
      generator.writeRaw('\n');
    }

    @Override
    public void writeArrayValueSeparator(JsonGenerator generator) throws IOException {
      generator.writeRaw(",\n");
    }
  }
}
