package dev.holdup.producer.jfr;

import dev.holdup.producer.jfr.ChunkEvents.UndecodableException;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one file's chunks, finds the source of each, and states what could not be read. */
final class RecordingReader {
  /** JDK 8 and 11 keep a chunk's times in milliseconds. */
  private static final long CONTIGUOUS_NANOS = 5_000_000;

  private static final int MAX_EARLY_DAMAGE = 20;

  private final ChunkFile chunk;
  private final TraceSink sink;

  /** Damage before the first readable chunk, when there is no source to attach it to. */
  private final List<String> earlyDamage = new ArrayList<>();

  private @Nullable Recorder recorder;
  private long previousEndNanos;

  RecordingReader(ChunkFile chunk, TraceSink sink) {
    this.chunk = chunk;
    this.sink = sink;
  }

  void read(ChunkSplitter splitter) throws IOException {
    boolean afterUnfinishedChunk = false;
    while (true) {
      long skipped = splitter.skipToHeader();
      long offset = splitter.offset();
      if (skipped > 0 && !afterUnfinishedChunk) {
        damage(
            "the "
                + skipped
                + " bytes from byte "
                + (offset - skipped)
                + " do not start with a whole flight recorder chunk header");
      }
      if (!splitter.copyTo(chunk)) {
        break;
      }
      readChunk("the chunk at byte " + offset + " ");
      afterUnfinishedChunk = !chunk.header().finished();
    }
    if (recorder == null) {
      throw new TraceException(earlyDamage.isEmpty() ? "the file is empty" : earlyDamage.get(0));
    }
  }

  private void readChunk(String place) throws IOException {
    chunk.check();
    Optional<ChunkHeader> readable = chunk.asDeclared();
    boolean asDeclared = readable.isPresent();
    if (!asDeclared) {
      readable = chunk.asFlushed();
    }
    if (readable.isEmpty()) {
      damage(
          place + flaw() + "; none of its events can be read without its metadata and constants");
      return;
    }
    ChunkHeader extent = readable.get();
    boolean whole =
        asDeclared && chunk.header().finished() && extent.sizeBytes() == chunk.header().sizeBytes();
    try {
      Recorder writer = startChunk(extent);
      EventTranslator translator =
          new EventTranslator(sink, writer.processId(), writer.asyncProfiler());
      translator.read(chunk, ChunkHeader.BYTES, extent);
      if (whole) {
        translator.chunkEnds();
      }
    } catch (UndecodableException e) {
      damage(place + e.getMessage());
      return;
    }
    if (!whole) {
      damage(
          place
              + flaw()
              + "; the events in its first "
              + extent.sizeBytes()
              + " bytes were read, and any later ones are missing");
    }
  }

  private String flaw() throws IOException {
    ChunkHeader header = chunk.header();
    if (!header.finished()) {
      return "is unfinished, as its JVM was killed or is still writing";
    }
    return chunk.sizeBytes() < header.sizeBytes()
        ? "is cut short at " + chunk.sizeBytes() + " of " + header.sizeBytes() + " bytes"
        : "is malformed";
  }

  private Recorder startChunk(ChunkHeader extent) throws IOException, UndecodableException {
    long gapNanos = Math.abs(extent.startNanos() - previousEndNanos);
    Recorder writer = recorder;
    // Following to the nanosecond proves the same JVM, which saves decoding the constants twice.
    if (writer == null || !writer.namesItsJvm() || gapNanos != 0) {
      Recorder found = Recorder.of(chunk, extent);
      if (writer == null
          || found.namesItsJvm()
          || gapNanos > CONTIGUOUS_NANOS
          || found.asyncProfiler() != writer.asyncProfiler()) {
        writer = found;
      }
    }
    recorder = writer;
    previousEndNanos = extent.endNanos();
    sink.source(writer.identity());
    sink.chunk(extent.id());
    sink.wallClock(0);
    sink.covers(extent.startNanos());
    earlyDamage.forEach(sink::damage);
    earlyDamage.clear();
    return writer;
  }

  private void damage(String sentence) {
    if (recorder != null) {
      sink.damage(sentence);
    } else if (earlyDamage.size() < MAX_EARLY_DAMAGE) {
      earlyDamage.add(sentence);
    }
  }
}
