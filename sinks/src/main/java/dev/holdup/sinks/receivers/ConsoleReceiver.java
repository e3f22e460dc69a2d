package dev.holdup.sinks.receivers;

import dev.holdup.alert.AlertDocument;
import dev.holdup.alert.TerminalText;
import dev.holdup.avro.Alert;
import dev.holdup.sinks.alerts.Message;
import dev.holdup.sinks.alerts.Notice;
import dev.holdup.sinks.alerts.Receiver;
import dev.holdup.sinks.alerts.Round;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Prints one entry for each notice. */
public final class ConsoleReceiver implements Receiver {
  private final Consumer<String> out;
  private final Dashboard dashboard;

  /** {@code out} takes whole lines, with their ends. */
  public ConsoleReceiver(Consumer<String> out, Dashboard dashboard) {
    this.out = out;
    this.dashboard = dashboard;
  }

  @Override
  public List<Message> messages(Round round) {
    return round.notices().stream()
        .map(notice -> new Message(notice.records(), () -> out.accept(entry(notice))))
        .toList();
  }

  private String entry(Notice notice) {
    Alert alert = notice.worst();
    long micros = notice.isFiring() ? alert.getLastMicros() : alert.getResolvedMicros();
    String time = AlertDocument.time(micros - Math.floorMod(micros, 1_000_000));
    String heading =
        time + "  " + Wording.status(notice) + "  " + Wording.title(notice) + remarks(notice);
    List<String> lines = List.of(heading, "  " + alert.getSummary(), "  " + dashboard.link(alert));
    return lines.stream()
        .map(line -> TerminalText.safe(line) + System.lineSeparator())
        .collect(Collectors.joining());
  }

  private static String remarks(Notice notice) {
    List<String> remarks = new ArrayList<>();
    if (!notice.worst().getLive()) {
      remarks.add("recording");
    }
    if (notice.isFiring() && !notice.turningPoint()) {
      remarks.add("update");
    }
    if (!notice.isFiring() && notice.stillFiring() > 0) {
      remarks.add(notice.stillFiring() + " still firing");
    }
    return remarks.isEmpty() ? "" : " [" + String.join(", ", remarks) + "]";
  }
}
