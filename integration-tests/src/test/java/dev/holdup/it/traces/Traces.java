package dev.holdup.it.traces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.producer.ingest.Ingest;
import dev.holdup.producer.ingest.IngestOptions;
import dev.holdup.producer.ingest.IngestResult;
import dev.holdup.producer.read.ReadOptions;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;

/** Publishes to the shared pipeline without waiting, so that many traces share one wait. */
final class Traces {
  private Traces() {}

  /** A real recording. Skips the test where there are none. */
  static Path real(String name) {
    Path folder = Path.of(System.getProperty("holdup.traces"));
    assumeTrue(
        Files.isDirectory(folder), "no real recordings at " + folder + "; set -Dholdup.traces");
    return folder.resolve(name);
  }

  /** Publishes a file under the id that its content gives it. */
  static IngestResult publish(Path file, ReadOptions options) {
    return ingest("", options).read(file);
  }

  static IngestResult publish(String id, byte[] content, ReadOptions options) {
    return ingest(id, options).read(id, new ByteArrayInputStream(content));
  }

  /** Publishes an undamaged trace. */
  static void publish(String id, String text) {
    onlySource(publish(id, text.getBytes(UTF_8), ReadOptions.NONE));
  }

  /** The id of the one source of an undamaged file. */
  static String onlySource(IngestResult result) {
    assertThat(result.problems()).isEmpty();
    assertThat(result.sources()).hasSize(1);
    return result.sources().get(0).id();
  }

  static void awaitProcessed() {
    Pipeline.shared().publisher().awaitProcessed(Program.PATIENCE);
  }

  static JsonNode report(String id) {
    return Pipeline.shared().report(id);
  }

  /** The rows of one of the API's sums, such as {@code markers?by=name}. */
  static List<JsonNode> rows(String id, String query) {
    return list(
        Pipeline.shared().api().json("/api/v1/" + query + "&source=" + id).required("rows"));
  }

  static List<JsonNode> alerts(JsonNode report, String rule) {
    return list(report.required("alerts")).stream()
        .filter(alert -> alert.path("rule").asText().equals(rule))
        .toList();
  }

  static List<JsonNode> list(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false).toList();
  }

  /** An event as wevtutil writes it, with its fields in the given order. */
  static String etwEvent(String providerGuid, int id, int millis, List<String> fields) {
    StringBuilder data = new StringBuilder();
    for (String field : fields) {
      data.append("<Data Name='%s'>%s</Data>".formatted((Object[]) field.split("=")));
    }
    return """
        <Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System>\
        <Provider Guid='%s'/><EventID>%d</EventID><Version>1</Version>\
        <TimeCreated SystemTime='2024-03-01T10:00:00.%03d0000Z'/>\
        <Execution ProcessID='4' ThreadID='8'/></System><EventData>%s</EventData></Event>
        """
        .formatted(providerGuid, id, millis, data);
  }

  private static Ingest ingest(String id, ReadOptions options) {
    return new Ingest(
        Pipeline.shared().publisher(), new IngestOptions(options, id, Map.of(), false));
  }
}
