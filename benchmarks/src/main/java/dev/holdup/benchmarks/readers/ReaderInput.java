package dev.holdup.benchmarks.readers;

import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceFormat;
import java.io.IOException;
import java.nio.file.Path;

/** Makes a large trace in one format. */
public interface ReaderInput {
  /** What the benchmark prints, and takes as an argument. */
  String name();

  TraceFormat format();

  /**
   * Writes about {@code sizeBytes} to {@code file}, and returns the options with which to read it.
   * Other files go beside it.
   */
  ReadOptions write(Path file, long sizeBytes) throws IOException;
}
