package dev.holdup.producer.jfr;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import jdk.jfr.EventType;
import jdk.jfr.consumer.EventStream;
import jdk.jfr.consumer.RecordedEvent;
import org.jspecify.annotations.Nullable;

/**
 * Has the JDK decode the wanted events of one range of a chunk, in file order. A cursor keeps one
 * event ahead of it, to tell what the JDK does not: where flushes are, and whether it gave up.
 */
final class ChunkEvents {
  /** An event object is valid only during its call. */
  interface Visitor {
    Map<String, Consumer<RecordedEvent>> handlers();

    /** Comes first. During a handler's call, the cursor is at that event's record. */
    void begin(List<EventType> types, RecordCursor cursor);

    default void segmentEnds() {}
  }

  /** The JDK could not decode the chunk, or the rest of it. */
  static final class UndecodableException extends Exception {
    private static final long serialVersionUID = 1;

    UndecodableException(String message) {
      super(message);
    }
  }

  private final RecordCursor cursor;
  private final Visitor visitor;
  private final Set<Long> wantedTypes = new HashSet<>();
  private long lastWantedType = -1;
  private long otherEvents;
  private boolean started;
  private boolean complete;
  private @Nullable Throwable visitorFailure;

  private ChunkEvents(RecordCursor cursor, Visitor visitor) {
    this.cursor = cursor;
    this.visitor = visitor;
  }

  /** Returns the number of events that had no handler. */
  static long read(ChunkFile file, long from, ChunkHeader extent, Visitor visitor)
      throws IOException, UndecodableException {
    ChunkEvents events = new ChunkEvents(new RecordCursor(file, from, extent.sizeBytes()), visitor);
    try (EventStream stream = EventStream.openFile(file.expose(from, extent))) {
      events.run(stream);
    }
    return events.otherEvents;
  }

  private void run(EventStream stream) throws UndecodableException {
    stream.setReuse(true);
    stream.setOrdered(false);
    stream.onError(
        failure -> {
          visitorFailure = failure;
          stream.close();
        });
    stream.onMetadata(metadata -> begin(metadata.getEventTypes(), stream));
    visitor
        .handlers()
        .forEach(
            (name, handler) ->
                stream.onEvent(
                    name,
                    event -> {
                      handler.accept(event);
                      advance(stream);
                    }));
    String cause = "";
    try {
      stream.start();
    } catch (RuntimeException | VirtualMachineError e) {
      // Malformed sizes and types come out as InternalError, OutOfMemoryError or
      // StackOverflowError.
      cause =
          " ("
              + (e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage().strip())
              + ")";
    }
    if (visitorFailure != null) {
      throw visitorFailure instanceof RuntimeException e
          ? e
          : new IllegalStateException(visitorFailure);
    }
    if (!complete) {
      throw new UndecodableException(
          started
              ? "cannot be decoded from its byte " + cursor.start() + " on" + cause
              : "has metadata or constants that cannot be decoded" + cause);
    }
  }

  private void begin(List<EventType> types, EventStream stream) {
    if (!started) {
      started = true;
      types.stream()
          .filter(type -> visitor.handlers().containsKey(type.getName()))
          .forEach(type -> wantedTypes.add(type.getId()));
      visitor.begin(types, cursor);
      advance(stream);
    }
  }

  private void advance(EventStream stream) {
    try {
      while (cursor.next()) {
        long type = cursor.type();
        if (type == lastWantedType || wantedTypes.contains(type)) {
          lastWantedType = type;
          return;
        } else if (cursor.endsSegment()) {
          visitor.segmentEnds();
        } else if (type != RecordCursor.METADATA && type != RecordCursor.CHECKPOINT) {
          otherEvents++;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    complete = true;
    stream.close();
  }
}
