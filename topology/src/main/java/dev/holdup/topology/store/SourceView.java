package dev.holdup.topology.store;

import dev.holdup.avro.Alert;
import dev.holdup.avro.store.StoredAnalysis;
import dev.holdup.avro.store.StoredBlockedThread;
import dev.holdup.avro.store.StoredIncident;
import dev.holdup.avro.store.StoredLane;
import dev.holdup.avro.store.StoredSource;
import dev.holdup.event.Task;
import dev.holdup.event.TraceEvent.Opening;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.DigestCodec;
import dev.holdup.topology.aggregate.RowSink;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.store.RecentReads.OfLane;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that the store knows of one source. Times are epoch nanoseconds. Not thread-safe. */
public final class SourceView {
  private final ValueReader values;
  private final RecentReads recent;
  private final StoredSource source;
  private @Nullable List<OfLane> loaded;

  SourceView(ValueReader values, RecentReads recent, StoredSource source) {
    this.recent = recent;
    this.values = values;
    this.source = source;
  }

  /** Id, name, format, labels and flags. Nothing more is read until another method needs it. */
  public StoredSource info() {
    return source;
  }

  public boolean hasEnded() {
    return source.getEndedTasks() == source.getTasks();
  }

  public long fromNanos() {
    return heads().mapToLong(StoredLane::getFromNanos).min().orElse(0);
  }

  public long toNanos() {
    return heads().mapToLong(StoredLane::getWatermarkNanos).max().orElse(0);
  }

  /** These tables over the source's whole life. */
  public Digest lifetime(Set<Table> tables) {
    Digest digest = new Digest(Digest.QUERY_ROWS);
    sum(tables, Long.MIN_VALUE, Long.MAX_VALUE, digest);
    return digest;
  }

  /**
   * Adds these tables of the 10 s windows that overlap the range, whose end is excluded. A range
   * whose ends are whole nodes of a coarse {@link Level} reads fewer digests.
   */
  public void sum(Set<Table> tables, long fromNanos, long toNanos, RowSink target) {
    int bits = DigestCodec.bits(tables);
    for (OfLane lane : lanes()) {
      if ((lane.head.getWindows().getTables() & bits) != 0) {
        new WindowReader(values, lane)
            .sum(Level.windowAt(fromNanos), Level.windowAt(toNanos - 1), bits, target);
      }
    }
  }

  /** Firing and resolved, the earliest first. */
  public List<Alert> incidents() {
    List<Alert> alerts = new ArrayList<>();
    for (OfLane lane : lanes()) {
      values
          .allWith(lane.keys.of(Keys.Kind.INCIDENT), StoredIncident.class)
          .forEach(stored -> alerts.add(values.nested(stored.getAlert(), Alert.class)));
    }
    alerts.sort(Comparator.comparingLong(Alert::getFirstMicros).thenComparing(Alert::getId));
    return alerts;
  }

  /** The frames of a stack id from a table, innermost first; none for "" and "(other)". */
  public List<String> stack(String id) {
    for (OfLane lane : lanes()) {
      List<String> frames =
          lane.head.getStacks() == 0 ? List.of() : StackStore.frames(values, lane.keys, id);
      if (!frames.isEmpty()) {
        return frames;
      }
    }
    return List.of();
  }

  /** Begins that have no end yet. */
  public List<Opening> openPairs() {
    return heads()
        .filter(head -> head.getOpenPairs() > 0)
        .flatMap(head -> values.nestedEvents(analysis(head).getOpenPairs()).stream())
        .map(Opening.class::cast)
        .toList();
  }

  /** Threads that were waiting for a lock when last seen. */
  public List<StoredBlockedThread> blockedThreads() {
    return heads().flatMap(head -> analysis(head).getWaits().getBlocked().stream()).toList();
  }

  /**
   * Every counter that is not 0, and always the two of pairing.
   *
   * @param totals the source's {@link #lifetime}; the folded rows of its tables are counted
   */
  public Map<String, Long> quality(Digest totals) {
    Map<String, Long> counters = new TreeMap<>();
    heads()
        .forEach(
            head -> {
              head.getCounters().forEach((name, count) -> counters.merge(name, count, Long::sum));
              // Open pairs are kept, since an ended source can reopen.
              counters.merge(
                  Counter.UNCLOSED_BEGINS.label(),
                  head.getEnded() ? head.getOpenPairs() : 0L,
                  Long::sum);
            });
    for (Table table : Table.values()) {
      totals
          .rows(table)
          .forEach(
              (key, series) -> {
                if (key.isFolded()) {
                  counters.merge(Counter.foldedIn(table).label(), series.count(), Long::sum);
                }
              });
    }
    counters.values().removeIf(count -> count == 0);
    counters.putIfAbsent(Counter.UNMATCHED_ENDS.label(), 0L);
    counters.putIfAbsent(Counter.UNCLOSED_BEGINS.label(), 0L);
    return counters;
  }

  /** The recorder's settings, such as its thresholds. */
  public Map<String, String> settings() {
    Map<String, String> settings = new TreeMap<>();
    heads().forEach(head -> settings.putAll(head.getSettings()));
    return settings;
  }

  public List<String> blindSpots() {
    return heads().flatMap(head -> head.getBlindSpots().stream()).distinct().toList();
  }

  /** What the reader could not read. */
  public List<String> damage() {
    return heads().flatMap(head -> head.getDamage().stream()).distinct().toList();
  }

  private StoredAnalysis analysis(StoredLane head) {
    return values.nested(head.getAnalysis(), StoredAnalysis.class);
  }

  private Stream<StoredLane> heads() {
    return lanes().stream().map(lane -> lane.head);
  }

  private List<OfLane> lanes() {
    if (loaded == null) {
      loaded = new ArrayList<>();
      for (Task task : Task.values()) {
        OfLane lane =
            (source.getTasks() & 1 << task.ordinal()) == 0
                ? null
                : recent.lane(values, new Keys(source.getId(), task), source.getLastSeenMillis());
        if (lane != null) {
          loaded.add(lane);
        }
      }
    }
    return loaded;
  }
}
