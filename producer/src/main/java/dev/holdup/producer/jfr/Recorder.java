package dev.holdup.producer.jfr;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jdk.jfr.EventType;
import jdk.jfr.consumer.RecordedEvent;

/**
 * Who wrote a chunk.
 *
 * @param identity the source's identity
 * @param processId 0 if unknown
 * @param namesItsJvm false if the identity is only that of a first chunk
 */
record Recorder(String identity, long processId, boolean namesItsJvm, boolean asyncProfiler) {
  /** Of the JVM's description, only the pid and the start are read: its arguments may be secret. */
  static Recorder of(ChunkFile file, ChunkHeader extent)
      throws IOException, ChunkEvents.UndecodableException {
    Survey survey = new Survey();
    ChunkEvents.read(file, ChunkHeader.BYTES, extent, survey);
    boolean named = survey.jvmStartMillis > 0;
    // async-profiler's samples must not be pooled with the JVM's own complete counts.
    String identity =
        (survey.asyncProfiler ? "async-profiler " : "jfr ")
            + (named ? survey.processId + " " + survey.jvmStartMillis : extent.id());
    return new Recorder(identity, survey.processId, named, survey.asyncProfiler);
  }

  private static final class Survey implements ChunkEvents.Visitor {
    long processId;
    long jvmStartMillis;
    boolean asyncProfiler;

    @Override
    public Map<String, Consumer<RecordedEvent>> handlers() {
      return Map.of(
          "jdk.JVMInformation",
          event -> {
            processId = numberOrZero(event, "pid");
            jvmStartMillis = numberOrZero(event, "jvmStartTime");
          });
    }

    @Override
    public void begin(List<EventType> types, RecordCursor cursor) {
      asyncProfiler = types.stream().anyMatch(type -> "profiler.Log".equals(type.getName()));
    }

    private static long numberOrZero(RecordedEvent event, String field) {
      try {
        return event.getLong(field);
      } catch (RuntimeException absentOrMalformed) {
        return 0;
      }
    }
  }
}
