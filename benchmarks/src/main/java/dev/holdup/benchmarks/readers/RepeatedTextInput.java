package dev.holdup.benchmarks.readers;

import dev.holdup.producer.read.ReadOptions;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** A text trace that repeats one round of events, with other times, threads and names. */
abstract class RepeatedTextInput implements ReaderInput {
  abstract String header();

  /** ASCII text. The round starts at {@code micros} and must take less than a millisecond. */
  abstract String round(long micros, int thread, int name);

  @Override
  public final ReadOptions write(Path file, long sizeBytes) throws IOException {
    Random random = new Random(1);
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write(header());
      for (long written = 0, micros = 5_000_000_000L; written < sizeBytes; micros += 1000) {
        String text = round(micros, 1000 + random.nextInt(32), random.nextInt(200));
        out.write(text);
        written += text.length();
      }
    }
    return ReadOptions.NONE;
  }

  /** Lines of ftrace text, 10 microseconds apart. */
  static String ftraceLines(String columns, long startMicros, String... events) {
    StringBuilder text = new StringBuilder();
    long micros = startMicros;
    for (String event : events) {
      text.append(columns)
          .append(BigDecimal.valueOf(micros, 6))
          .append(": ")
          .append(event)
          .append('\n');
      micros += 10;
    }
    return text.toString();
  }
}
