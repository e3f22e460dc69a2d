package dev.holdup.query.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.holdup.query.fleet.Coverage;
import dev.holdup.query.fleet.Fleet;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.Sources;
import dev.holdup.topology.job.HoldupJob;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The document of {@code analyze --json}, {@code report --json} and {@code /api/v1/report}.
 *
 * @param sources by name, then id
 * @param deadLetters records that could not be decoded, whatever their source
 */
public record Report(
    List<SourceReport> sources,
    long omittedSources,
    long deadLetters,
    @JsonUnwrapped Coverage coverage) {
  /**
   * The report of a job that has only this instance.
   *
   * @throws QueryException if its stores cannot be read yet
   */
  public static Report of(HoldupJob job) {
    return of(Fleet.alone(job), Sources.ALL);
  }

  /**
   * @throws QueryException if no store can be read, or a source that was named does not exist
   */
  public static Report of(Fleet fleet, Sources sources) {
    ReportQuestion.Answer answer = fleet.ask(new ReportQuestion(sources));
    if (answer.sources().isEmpty() && !sources.ids().isEmpty()) {
      throw fleet.notFound("source '" + String.join("' or '", sources.ids()) + "'");
    }
    return new Report(
        answer.sources(),
        answer.total() - answer.sources().size(),
        answer.deadLetters(),
        fleet.coverage());
  }

  /** Writes indented JSON and a line break, and leaves the stream open. */
  public void writeJson(OutputStream out) throws IOException {
    Json.MAPPER
        .writerWithDefaultPrettyPrinter()
        .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
        .writeValue(out, this);
    out.write('\n');
    out.flush();
  }
}
