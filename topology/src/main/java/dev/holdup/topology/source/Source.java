package dev.holdup.topology.source;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.Resolution;
import dev.holdup.avro.SourceHeader;
import dev.holdup.avro.SourceStatus;
import dev.holdup.avro.store.StoredSource;
import dev.holdup.event.Hashes;
import dev.holdup.event.Task;
import dev.holdup.kafka.Topics;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.LongPauses;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.RuleSettings;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.rules.Thresholds;
import dev.holdup.topology.store.Keys;
import dev.holdup.wire.BatchHead;
import dev.holdup.wire.EventBatch;
import dev.holdup.wire.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One source: its description, and those of its lanes that are on the heap. */
final class Source {
  private static final Task[] TASKS = Task.values();
  private static final long SILENCE_EXPIRES_MILLIS = 600_000;
  private static final long MAX_SEAL_DELAY_NANOS = 6_000_000_000L;
  private static final String SILENCE = "source";

  private final Workspace workspace;
  private final RuleSettings rules;
  private final StoredSource stored;
  private final LongPauses pauses;
  private final @Nullable Lane[] lanes = new Lane[TASKS.length];
  private @Nullable Thresholds thresholds;
  private int unsavedTasks;
  private boolean statusChanged;

  Source(Workspace workspace, RuleSettings rules, StoredSource stored) {
    this.workspace = workspace;
    this.rules = rules;
    this.stored = stored;
    this.pauses = new LongPauses(workspace.values(), stored.getId());
  }

  static StoredSource describe(String id, SourceHeader header) {
    return new StoredSource(
        id,
        header.getName(),
        header.getFormat(),
        header.getLabels(),
        header.getLive(),
        header.getWallClock(),
        header.getClockOffsetMicros(),
        0L,
        0,
        0,
        0,
        new ArrayList<>(Collections.nCopies(TASKS.length, 0L)),
        false);
  }

  String id() {
    return stored.getId();
  }

  StoredSource stored() {
    return stored;
  }

  LongPauses pauses() {
    return pauses;
  }

  Thresholds thresholds() {
    if (thresholds == null) {
      thresholds = rules.forLabels(stored.getLabels());
    }
    return thresholds;
  }

  /**
   * Live sources share a clock. If all sealed their windows at once, alerts would wait for that.
   */
  long sealDelayNanos() {
    return stored.getLive() ? Math.floorMod(Hashes.of(id()), MAX_SEAL_DELAY_NANOS) : 0;
  }

  boolean has(Task task) {
    return (stored.getTasks() & bit(task)) != 0;
  }

  boolean isRunningLive() {
    return stored.getLive() && stored.getEndedTasks() != stored.getTasks();
  }

  /** Returns an estimate of how many bytes this adds to the heap until the next save. */
  long apply(Task task, BatchHead head, EventBatch body, long publishedMillis) {
    if (!has(task) && (stored.getResetTasks() & bit(task)) != 0) {
      redescribe(head.source());
    }
    update(head.source());
    stored.setLastSeenMillis(Math.max(stored.getLastSeenMillis(), publishedMillis));
    boolean wasLoaded = lanes[task.ordinal()] != null;
    Lane lane = changing(task);
    long bytesBefore = wasLoaded ? lane.unsavedBytes() : -lane.heapBytes();
    int added = lane.apply(head, body, startNanos(head.source()));
    stored.getEvents().set(task.ordinal(), stored.getEvents().get(task.ordinal()) + added);
    noteEnded(task, lane.hasEnded());
    if (pauses.hasNews()) {
      Lane waits = has(Task.MONITOR) ? changing(Task.MONITOR) : null;
      pauses.tell(waits == null ? null : waits.incidents());
      if (waits != null) {
        waits.settle();
      }
    }
    if (stored.getSilent()) {
      endSilence(lane.watermarkNanos(), Resolution.RECOVERED);
    }
    return lane.unsavedBytes() - bytesBefore;
  }

  /**
   * The first name stays, since a copy under another name is the same source. Labels can be added
   * and changed.
   */
  private void update(SourceHeader header) {
    stored.setLive(stored.getLive() || header.getLive());
    if (!header.getLabels().isEmpty()
        && !stored.getLabels().entrySet().containsAll(header.getLabels().entrySet())) {
      Map<String, String> labels = new TreeMap<>(stored.getLabels());
      labels.putAll(header.getLabels());
      stored.setLabels(labels.size() <= Limits.MAX_LABELS ? labels : header.getLabels());
      thresholds = null;
      statusChanged = true;
    }
  }

  private long startNanos(SourceHeader header) {
    return header.getStartMicros() == 0
        ? Long.MAX_VALUE
        : TimeUnit.MICROSECONDS.toNanos(
            Math.max(0, header.getStartMicros() + stored.getClockOffsetMicros()));
  }

  private void noteEnded(Task task, boolean ended) {
    int endedTasks =
        ended ? stored.getEndedTasks() | bit(task) : stored.getEndedTasks() & ~bit(task);
    statusChanged |= endedTasks != stored.getEndedTasks();
    stored.setEndedTasks(endedTasks);
  }

  /** Whether {@link #silent} has anything to do. */
  boolean isSilenceDue(long silentMillis) {
    return stored.getSilent()
        ? silentMillis >= SILENCE_EXPIRES_MILLIS
        : thresholds().fires(Rule.SOURCE_SILENT, TimeUnit.MILLISECONDS.toNanos(silentMillis))
            || silentMillis >= SILENCE_EXPIRES_MILLIS;
  }

  /** Fires {@code source_silent}, and after ten minutes takes the source to have ended. */
  void silent(long silentMillis) {
    long silentNanos = TimeUnit.MILLISECONDS.toNanos(silentMillis);
    Lane lane = changing(firstTask());
    long timeNanos = lane.watermarkNanos() + silentNanos;
    if (!stored.getSilent()) {
      stored.setSilent(true);
      lane.incidents()
          .report(
              new Breach(Rule.SOURCE_SILENT, Subject.named(SILENCE), timeNanos, silentNanos)
                  .describedAs(stored.getName()));
      lane.settle();
    }
    if (silentMillis >= SILENCE_EXPIRES_MILLIS) {
      endSilence(timeNanos, Resolution.EXPIRED);
      forEachLane(
          (task, each) -> {
            each.end();
            noteEnded(task, true);
          });
    }
  }

  private void endSilence(long timeNanos, Resolution resolution) {
    stored.setSilent(false);
    forEachLane(
        (task, lane) -> {
          lane.incidents().release(Rule.SOURCE_SILENT, SILENCE, timeNanos, resolution);
          lane.settle();
        });
  }

  void expireDetail(long nowMillis, Duration retention) {
    long cutoffNanos = TimeUnit.MILLISECONDS.toNanos(nowMillis) - retention.toNanos();
    forEachLane((task, lane) -> lane.expireBefore(cutoffNanos, retention.toNanos()));
  }

  /** The source is gone once it has no lanes. */
  void removeLane(Task task, boolean withdrawSpans) {
    if (has(task)) {
      changing(task).remove(withdrawSpans);
      lanes[task.ordinal()] = null;
      unsavedTasks &= ~bit(task);
      stored.setTasks(stored.getTasks() & ~bit(task));
      stored.setResetTasks(stored.getResetTasks() | bit(task));
      stored.getEvents().set(task.ordinal(), 0L);
      noteEnded(task, false);
      statusChanged = true;
    }
  }

  /**
   * A replacement brings its own name and labels, though some of the old lanes may still be there.
   */
  private void redescribe(SourceHeader header) {
    stored.setName(header.getName());
    stored.setFormat(header.getFormat());
    stored.setLabels(header.getLabels());
    stored.setLive(header.getLive());
    thresholds = null;
  }

  void save() {
    for (Task task : TASKS) {
      if ((unsavedTasks & bit(task)) != 0) {
        requireNonNull(lanes[task.ordinal()]).save();
      }
    }
    unsavedTasks = 0;
    if (stored.getTasks() == 0) {
      workspace.values().delete(Keys.source(id()));
      workspace.outputs().publish(Topics.Output.SOURCES, id(), null);
      return;
    }
    workspace.values().put(Keys.source(id()), stored);
    if (statusChanged) {
      statusChanged = false;
      long events = stored.getEvents().stream().mapToLong(Long::longValue).sum();
      workspace
          .outputs()
          .publish(
              Topics.Output.SOURCES,
              id(),
              new SourceStatus(
                  id(),
                  stored.getName(),
                  stored.getFormat(),
                  stored.getLabels(),
                  events,
                  stored.getEndedTasks() == stored.getTasks()));
    }
  }

  long heapBytes() {
    long bytes = 0;
    for (Lane lane : lanes) {
      bytes += lane == null ? 0 : lane.heapBytes();
    }
    return bytes;
  }

  /** Only after {@link #save}. */
  void unloadLanes() {
    Arrays.fill(lanes, null);
    thresholds = null;
  }

  private Task firstTask() {
    return TASKS[Integer.numberOfTrailingZeros(stored.getTasks())];
  }

  private void forEachLane(BiConsumer<Task, Lane> action) {
    Stream.of(TASKS).filter(this::has).forEach(task -> action.accept(task, changing(task)));
  }

  /** The lane, loaded or made, and marked to be saved. */
  private Lane changing(Task task) {
    Lane lane = lanes[task.ordinal()];
    if (lane == null) {
      lane = new Lane(workspace, this, task);
      lanes[task.ordinal()] = lane;
      statusChanged |= !has(task);
      stored.setTasks(stored.getTasks() | bit(task));
    }
    unsavedTasks |= bit(task);
    return lane;
  }

  private static int bit(Task task) {
    return 1 << task.ordinal();
  }
}
