package dev.holdup.producer.ingest;

import dev.holdup.producer.Formats;
import dev.holdup.producer.publish.BatchTransport;
import dev.holdup.producer.publish.BatchingSink;
import dev.holdup.producer.publish.PublishedSource;
import dev.holdup.producer.publish.SourceOptions;
import dev.holdup.producer.read.TraceFormat;
import dev.holdup.producer.read.TraceInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Recognises one unpacked trace, and runs its reader into a sink of its own. */
final class TracePublisher {
  private final List<TraceFormat> formats = Formats.all();
  private final BatchTransport transport;
  private final IngestOptions options;
  private final Pace pace;
  private final Findings findings;

  TracePublisher(BatchTransport transport, IngestOptions options, Pace pace, Findings findings) {
    this.transport = transport;
    this.options = options;
    this.pace = pace;
    this.findings = findings;
  }

  Optional<TraceFormat> formatOf(byte[] head) throws IOException {
    String chosen = options.read().format();
    TraceInput start = new TraceInput("", new ByteArrayInputStream(head));
    for (TraceFormat format : formats) {
      if (chosen.isEmpty() ? format.recognises(start) : format.name().equals(chosen)) {
        return Optional.of(format);
      }
    }
    return Optional.empty();
  }

  /** {@code content} starts with {@code head}, and the rest of it comes from {@code layer}. */
  void publish(Place place, byte[] head, InputStream content, Layer layer) throws IOException {
    // Asked first, because these files embed text that can pass for a trace.
    Optional<String> advice =
        options.read().format().isEmpty() ? UnsupportedFormats.adviceFor(head) : Optional.empty();
    Optional<TraceFormat> format =
        head.length == 0 || advice.isPresent() ? Optional.empty() : formatOf(head);
    if (format.isPresent()) {
      read(place, format.get(), content, layer);
    } else if (advice.isPresent()) {
      findings.unsupported(place, advice.get());
    } else if (layer.failure().isPresent()) {
      findings.problem(place, layer.failure().get());
    } else {
      findings.foreign(
          place,
          head.length == 0
              ? "the file is empty"
              : "not in a format that Holdup reads (" + String.join(", ", Formats.names()) + ")");
    }
  }

  private void read(Place place, TraceFormat format, InputStream content, Layer layer) {
    if (!options.sourceId().isEmpty() && findings.hasSources()) {
      findings.problem(
          place, "not read, because the source id that was given belongs to the trace before it");
      return;
    }
    BatchingSink sink =
        new BatchingSink(
            transport,
            new SourceOptions(
                options.sourceId(),
                place.name(),
                format.name(),
                options.labels(),
                pace != Pace.RECORDED,
                options.replace()),
            Clock.systemUTC());
    Optional<String> readerFailure = Optional.empty();
    try {
      if (pace == Pace.ENDLESS) {
        layer.beforeWaiting(sink::flush);
      }
      format.read(
          new TraceInput(place.name(), content, pace == Pace.ENDLESS), options.read(), sink);
      layer.drain();
    } catch (IOException | UncheckedIOException e) {
      readerFailure = Optional.of(Findings.cause(e));
    }
    layer.failure().ifPresent(sink::damage);
    readerFailure.ifPresent(sink::damage);
    List<String> lastDamage = sink.damageSoFar();
    List<PublishedSource> sources = sink.finish();
    for (PublishedSource source : sources) {
      findings.published(
          new IngestResult.Source(source.id(), place.name(), format.name(), source.events()));
      source.damage().forEach(sentence -> findings.problem(place, sentence));
    }
    // A source that never got as far as a time is not published, and its statements would be lost.
    lastDamage.forEach(sentence -> findings.problem(place, sentence));
    if (sources.isEmpty() && lastDamage.isEmpty()) {
      findings.foreign(place, "this " + format.name() + " trace holds no events that Holdup uses");
    }
  }
}
