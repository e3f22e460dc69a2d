package dev.holdup.query.text;

import dev.holdup.alert.AlertDocument;
import dev.holdup.query.report.AlertGroup;
import dev.holdup.query.report.Report;
import dev.holdup.query.report.SourceReport;
import dev.holdup.topology.store.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * The report for an engineer: what needs action first, and nothing about what the trace does not
 * hold.
 */
public final class ReportText {
  private static final int MAX_FULL_SOURCES = 20;
  private static final int MAX_LISTED_SOURCES = 200;
  private static final int MAX_ALERT_GROUPS = 25;
  private static final int MAX_EDGES = 10;

  private ReportText() {}

  /** The lines are safe for a terminal. */
  public static List<String> lines(Report report) {
    Page page = new Page();
    List<SourceReport> sources = report.sources();
    report.coverage().warnings().forEach(warning -> page.line(0, warning));
    if (sources.isEmpty()) {
      page.heading(
          "There are no sources. Send one with `holdup ingest FILE` or `holdup watch PID`.");
    } else {
      if (sources.size() == 1) {
        title(page, sources.get(0));
      }
      alerts(page, sources);
    }
    for (SourceReport source : sources.subList(0, Math.min(sources.size(), MAX_FULL_SOURCES))) {
      if (sources.size() > 1) {
        title(page, source);
      }
      WaitText.locks(page, source);
      WaitText.parks(page, source);
      GcText.write(page, source.gc());
      WaitText.spans(page, source);
      CompilerText.write(page, source.compiler());
      ReadingsText.memory(page, source);
      ReadingsText.markers(page, source);
      ReadingsText.quality(page, source);
    }
    if (sources.size() > MAX_FULL_SOURCES) {
      page.heading("OTHER SOURCES (see each with `holdup report --source ID`, or all with --json)");
      page.table(
          "id,alerts,name",
          sources.subList(MAX_FULL_SOURCES, sources.size()),
          MAX_LISTED_SOURCES,
          source -> List.of(source.id(), Words.number(source.alerts().size()), source.name()));
    }
    if (report.omittedSources() > 0) {
      page.heading(
          "The report has no room for "
              + Words.count(report.omittedSources(), "source")
              + "; choose some with --label.");
    }
    if (report.deadLetters() > 0) {
      page.heading(
          Words.count(report.deadLetters(), "record")
              + " could not be decoded: see the dead-letters topic.");
    }
    return page.lines();
  }

  private static void title(Page page, SourceReport source) {
    page.heading("== " + source.name() + " (" + source.format() + ", source " + source.id() + ")");
    Duration length = Duration.between(Instant.parse(source.from()), Instant.parse(source.to()));
    page.line(
        0,
        Words.join(
            ", ",
            Words.time(TimeUnit.NANOSECONDS.convert(length))
                + " from "
                + Words.moment(source.from()),
            Words.count(source.quality().getOrDefault(Counter.EVENTS.label(), 0L), "event"),
            source.ended() ? "" : "still open",
            source.labels().entrySet().stream()
                .map(Object::toString)
                .collect(Collectors.joining(" "))));
    if (!source.wallClock()) {
      page.line(0, "The trace has no wall clock: it is placed to end at the time of ingest.");
    }
  }

  private static void alerts(Page page, List<SourceReport> sources) {
    List<AlertGroup> groups =
        AlertGroup.of(sources.stream().flatMap(source -> source.alerts().stream()));
    page.heading(groups.isEmpty() ? "No alerts." : "ALERTS");
    groups.stream()
        .limit(MAX_ALERT_GROUPS)
        .forEach(group -> alert(page, group, sources.size() > 1));
    page.more(1, groups.size() - MAX_ALERT_GROUPS);
  }

  private static void alert(Page page, AlertGroup group, boolean nameSource) {
    AlertDocument alert = group.worst();
    page.line(
        1, alert.severity().toUpperCase(Locale.ROOT) + " " + alert.rule() + ": " + alert.summary());
    page.line(
        2,
        Words.join(
            ", ",
            group.firing() > 0
                ? "firing"
                : Objects.requireNonNullElse(alert.resolution(), alert.state()),
            "first at " + Words.moment(group.firstAt()),
            group.incidents() > 1 ? "worst of " + group.incidents() + " incidents" : "",
            nameSource ? "in " + alert.sourceName() : "",
            group.sources() > 1
                ? "and in " + Words.count(group.sources() - 1, "other source")
                : ""));
    if (!alert.explanation().isEmpty() && !alert.summary().contains(alert.explanation())) {
      page.line(2, "explained by " + alert.explanation());
    }
    if (alert.cycle().isEmpty()) {
      page.stack(2, "holder at", alert.ownerStack());
      page.stack(2, "waiter at", alert.stack());
    }
    alert.cycle().stream()
        .limit(MAX_EDGES)
        .forEach(
            edge -> {
              page.line(
                  2,
                  edge.thread() + " waits for " + edge.lockClass() + ", held by " + edge.owner());
              page.stack(3, "at", edge.stack());
            });
    page.more(2, alert.cycle().size() - MAX_EDGES);
  }
}
