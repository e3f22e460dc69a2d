package dev.holdup.producer.chrome;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.SharedTraces;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Reads small traces for this package's tests. */
final class Traces {
  private Traces() {}

  static CollectingSink read(byte[] content) throws IOException {
    ChromeFormat format = new ChromeFormat();
    assertThat(format.recognises(new TraceInput("test", new ByteArrayInputStream(content))))
        .isTrue();
    return CollectingSink.read(format, content, ReadOptions.NONE);
  }

  /** Single quotes stand for double ones. */
  static CollectingSink read(String json) throws IOException {
    return read(json.replace('\'', '"').getBytes(UTF_8));
  }

  static byte[] shared(String name) throws IOException {
    return Files.readAllBytes(SharedTraces.path("chrome/" + name));
  }

  /** "KIND name nanoseconds" for each span, in the order of their ends. */
  static List<String> spans(CollectingSink sink) {
    return new PairedSpans(sink.events)
        .all().stream()
            .map(span -> span.kind() + " " + span.name() + " " + span.durationNanos())
            .toList();
  }
}
