package dev.holdup.producer.jfr;

import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceFormat;
import dev.holdup.producer.read.TraceInput;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;

/** JDK Flight Recorder files, from JDK 8 on and from async-profiler. */
public final class JfrFormat implements TraceFormat {
  @Override
  public String name() {
    return "jfr";
  }

  @Override
  public boolean recognises(TraceInput input) throws IOException {
    return ChunkHeader.hasMagic(input.head(), 0);
  }

  @Override
  public void read(TraceInput input, ReadOptions options, TraceSink sink) throws IOException {
    byte[] head = input.head();
    if (ChunkHeader.hasMagic(head, 0)
        && head.length >= ChunkHeader.BYTES
        && ChunkHeader.parse(head, 0).majorVersion() == 0) {
      throw new TraceException(
          "this is the flight recorder format of Oracle JDK 7 and 8 (version 0.x), which cannot be"
              + " read; record with OpenJDK 8u262 or later");
    }
    try (ChunkFile chunk = new ChunkFile()) {
      new RecordingReader(chunk, sink).read(new ChunkSplitter(input.bytes()));
    }
  }
}
