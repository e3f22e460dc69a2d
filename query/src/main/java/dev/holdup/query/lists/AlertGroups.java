package dev.holdup.query.lists;

import dev.holdup.query.fleet.Fleet;
import dev.holdup.query.fleet.Paged;
import dev.holdup.query.fleet.Question;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.fleet.Top;
import dev.holdup.query.report.AlertGroup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The incidents of a list, grouped by cause over all sources. */
public record AlertGroups(AlertList alerts) implements Question<Top<AlertGroup>> {
  /** Past this, the least urgent groups go, and the counts of those that come back are too low. */
  private static final int MAX_GROUPS = 10_000;

  private static final Comparator<AlertGroup> MOST_URGENT_FIRST =
      Comparator.comparing(AlertGroup::worst, AlertGroup.MOST_URGENT_FIRST);

  public Paged<AlertGroup> page(Fleet fleet) {
    Top<AlertGroup> top = fleet.ask(this);
    List<AlertGroup> groups = new ArrayList<>(top.first());
    if (alerts.latestFirst()) {
      groups.sort(
          Comparator.comparing((AlertGroup group) -> Instant.parse(group.lastAt())).reversed());
    }
    return Paged.of(alerts.range(), top.total(), alerts.slice(), alerts.slice().of(groups), fleet);
  }

  @Override
  public Sources sources() {
    return alerts.sources();
  }

  @Override
  public Top<AlertGroup> answer(Share share) {
    return join(
        share.sources().stream().map(source -> AlertGroup.of(alerts.itemsOf(source).stream())), 0);
  }

  @Override
  public Top<AlertGroup> merge(Top<AlertGroup> first, Top<AlertGroup> second) {
    return join(
        Stream.of(first.first(), second.first()),
        first.total() - first.first().size() + second.total() - second.first().size());
  }

  private static Top<AlertGroup> join(Stream<List<AlertGroup>> parts, long omittedBefore) {
    Map<String, AlertGroup> groups = new HashMap<>();
    long omitted = omittedBefore;
    for (Iterator<List<AlertGroup>> each = parts.iterator(); each.hasNext(); ) {
      each.next().forEach(group -> groups.merge(group.groupKey(), group, AlertGroup::plus));
      if (groups.size() > 2 * MAX_GROUPS) {
        omitted += groups.size() - MAX_GROUPS;
        groups.values().stream()
            .sorted(MOST_URGENT_FIRST)
            .skip(MAX_GROUPS)
            .toList()
            .forEach(group -> groups.remove(group.groupKey()));
      }
    }
    return new Top<>(
        groups.values().stream().sorted(MOST_URGENT_FIRST).toList(), groups.size() + omitted);
  }
}
