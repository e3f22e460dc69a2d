package dev.holdup.producer.ftrace;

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
import java.util.stream.Collectors;

/** Reads small traces for this package's tests. */
final class Traces {
  private Traces() {}

  static CollectingSink read(byte[] content) throws IOException {
    FtraceFormat format = new FtraceFormat();
    assertThat(format.recognises(new TraceInput("test", new ByteArrayInputStream(content))))
        .isTrue();
    return CollectingSink.read(format, content, ReadOptions.NONE);
  }

  static CollectingSink read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  static byte[] shared(String name) throws IOException {
    return Files.readAllBytes(SharedTraces.path("ftrace/" + name));
  }

  /** Each line is "tid milliseconds marker", written by a thread of process 100. */
  static String markers(String script) {
    return script
        .lines()
        .map(line -> line.split(" ", 3))
        .map(
            part ->
                "t%1$s-%1$s (  100) [001] ...1 5.%2$03d000: tracing_mark_write: %3$s\n"
                    .formatted(part[0], Integer.parseInt(part[1]), part[2]))
        .collect(Collectors.joining());
  }

  /** "KIND name microseconds" for each span, in the order of their ends. */
  static List<String> spans(CollectingSink sink) {
    return new PairedSpans(sink.events)
        .all().stream()
            .map(span -> span.kind() + " " + span.name() + " " + span.durationNanos() / 1000)
            .toList();
  }
}
