package dev.holdup.topology.source;

import dev.holdup.avro.Alert;
import dev.holdup.avro.Mark;
import dev.holdup.avro.Note;
import dev.holdup.avro.store.StoredAnalysis;
import dev.holdup.avro.store.StoredLane;
import dev.holdup.avro.store.StoredSource;
import dev.holdup.event.FinishedSpan;
import dev.holdup.event.Task;
import dev.holdup.event.TraceEvent;
import dev.holdup.kafka.Topics;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.Example;
import dev.holdup.topology.aggregate.Series;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.analysis.Findings;
import dev.holdup.topology.analysis.LostTo;
import dev.holdup.topology.rules.Incidents;
import dev.holdup.topology.rules.Thresholds;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.Keys;
import dev.holdup.topology.store.Level;
import dev.holdup.topology.store.StackStore;
import dev.holdup.topology.store.Values;
import dev.holdup.topology.store.WindowWriter;
import dev.holdup.wire.BatchHead;
import dev.holdup.wire.EventBatch;
import dev.holdup.wire.SpanBatchCodec;
import dev.holdup.wire.TableWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One source's share of one input topic, with its own watermark, open pairs, aggregates and
 * incidents. Lanes do not depend on one another, which is why the order between topics cannot
 * change a result. A lane works on the heap, and is saved before every commit.
 */
final class Lane implements Findings, Incidents.Context {
  /** An interval longer than this has its earlier part in the first of the windows. */
  private static final long MAX_SPREAD_WINDOWS = 360;

  private static final int SPANS_PER_BATCH = 16_000;
  private static final int HEAP_BYTES_PER_ROW = 500;
  private static final int HEAP_BYTES_PER_STORED_BYTE = 10;
  private static final int HEAP_BYTES_PER_HANDOFF = 100;
  private static final int HEAP_BYTES_WHEN_EMPTY = 4096;

  private final Workspace workspace;
  private final Source source;
  private final Task task;
  private final Keys keys;
  private final StoredLane head;
  private final LaneQuality quality;
  private final ChunkPositions chunks;
  private final WindowWriter windows;
  private final StackStore stacks;
  private final Incidents incidents;
  private final EventRouter router;
  private @Nullable TableWriter spans;
  private long heapBytes = HEAP_BYTES_WHEN_EMPTY;

  Lane(Workspace workspace, Source source, Task task) {
    Values values = workspace.values();
    this.workspace = workspace;
    this.source = source;
    this.task = task;
    keys = new Keys(source.id(), task);
    StoredLane stored =
        source.has(task) ? values.get(keys.of(Keys.Kind.HEAD), StoredLane.class) : null;
    head =
        stored != null
            ? stored
            : new StoredLane(
                Long.MAX_VALUE,
                Long.MIN_VALUE,
                false,
                WindowWriter.empty(),
                new HashMap<>(),
                new HashMap<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                ChunkPositions.empty(""),
                0,
                0,
                ByteBuffer.allocate(0));
    StoredAnalysis analysis =
        stored != null
            ? values.nested(head.getAnalysis(), StoredAnalysis.class)
            : EventRouter.empty();
    quality = new LaneQuality(head);
    chunks = new ChunkPositions(values, keys, head.getChunk());
    windows =
        new WindowWriter(
            values,
            keys,
            head.getWindows(),
            source.sealDelayNanos(),
            new WindowPublisher(workspace.outputs(), source.id()));
    stacks = new StackStore(values, keys, head.getStacks(), () -> count(Counter.DROPPED_STACKS, 1));
    incidents = new Incidents(values, keys, source.pauses(), this, analysis.getIncidents());
    router = new EventRouter(this, task, workspace, keys, source.pauses(), analysis);
    heapBytes += (long) router.handoffs() * HEAP_BYTES_PER_HANDOFF;
  }

  /**
   * Returns the number of new events. {@code startNanos} is when recording began, or the largest
   * long.
   */
  int apply(BatchHead batch, EventBatch body, long startNanos) {
    long firstNanos = body.events().isEmpty() ? body.lastNanos() : body.events().get(0).timeNanos();
    head.setFromNanos(Math.min(head.getFromNanos(), Math.min(startNanos, firstNanos)));
    chunks.select(batch.chunk());
    for (Note note : batch.notes()) {
      quality.note(note, chunks);
    }
    long missing = chunks.skipTo(batch.firstPosition());
    if (missing > 0) {
      router.missed(missing, firstNanos);
    }
    List<TraceEvent> events =
        chunks.admit(
            batch.firstPosition(), body.events(), found -> count(Counter.MISSING_EVENTS, -found));
    long watermarkNanos = Math.max(head.getWatermarkNanos(), body.lastNanos());
    for (int i = 0; i < events.size(); i++) {
      router.route(events.get(i));
      if (windows.isFull()) {
        windows.save(events.get(i).timeNanos(), false);
      }
    }
    count(Counter.EVENTS, events.size());
    count(Counter.DUPLICATE_EVENTS, body.events().size() - events.size());
    count(Counter.SHORTENED_VALUES, events.isEmpty() ? 0 : body.shortenedValues());
    boolean reopens = !events.isEmpty() || watermarkNanos > head.getWatermarkNanos();
    head.setWatermarkNanos(watermarkNanos);
    head.setEnded(batch.mark() == Mark.END || (head.getEnded() && !reopens));
    settle();
    windows.advanceTo(watermarkNanos);
    return events.size();
  }

  /** Brings rules and incidents up to date with the watermark. */
  void settle() {
    router.batchEnded(head.getWatermarkNanos(), head.getEnded());
    incidents.settle(head.getWatermarkNanos(), head.getEnded());
  }

  void end() {
    head.setEnded(true);
    settle();
  }

  boolean hasEnded() {
    return head.getEnded();
  }

  long fromNanos() {
    return head.getFromNanos();
  }

  long watermarkNanos() {
    return head.getWatermarkNanos();
  }

  void span(FinishedSpan span) {
    Series series = windows.at(span.endNanos()).span(span.kind(), span.name());
    series.add(span.durationNanos(), span.selfNanos());
    if (series.wantsExample(span.durationNanos())) {
      series.offer(
          new Example(
              span.endNanos(), span.durationNanos(), span.thread(), stacks.keep(span.stack())));
    }
    if (spans == null) {
      spans = new TableWriter(SPANS_PER_BATCH);
    } else if (spans.isFullFor(span.endNanos())) {
      workspace.outputs().spans(source.id(), spans.take());
    }
    SpanBatchCodec.add(spans, span);
  }

  void save() {
    publishSpans();
    StoredAnalysis analysis = router.save();
    analysis.setIncidents(incidents.save());
    head.setWindows(windows.save(head.getWatermarkNanos(), head.getEnded()));
    quality.save();
    head.setAnalysis(workspace.values().nest(analysis));
    head.setChunk(chunks.current());
    head.setStacks(stacks.count());
    head.setOpenPairs(router.openPairs());
    long storedBytes = workspace.values().put(keys.of(Keys.Kind.HEAD), head);
    heapBytes =
        HEAP_BYTES_WHEN_EMPTY
            + storedBytes * HEAP_BYTES_PER_STORED_BYTE
            + (long) router.handoffs() * HEAP_BYTES_PER_HANDOFF;
  }

  private void publishSpans() {
    if (spans != null) {
      workspace.outputs().spans(source.id(), spans.take());
      spans = null;
    }
  }

  /** An estimate of what a save would take off the heap. */
  long unsavedBytes() {
    return (long) windows.unsavedRows() * HEAP_BYTES_PER_ROW
        + (spans == null ? 0 : 2L * spans.sizeBytes())
        + (long) router.openPairs() * HEAP_BYTES_PER_HANDOFF;
  }

  /** An estimate, as of the last save. */
  long heapBytes() {
    return heapBytes;
  }

  /** Drops the detail of a live source that is older than this, if its own clock agrees. */
  void expireBefore(long cutoffNanos, long retentionNanos) {
    long timeNanos = Math.min(cutoffNanos, head.getWatermarkNanos() - retentionNanos);
    if (timeNanos > head.getFromNanos()) {
      save();
      windows.expireBefore(timeNanos);
      incidents.expireBefore(timeNanos);
      if (task == Task.GC) {
        source.pauses().expireBefore(timeNanos);
      }
    }
  }

  /** Deletes everything of this lane. With {@code withdraw}, its spans no longer count either. */
  void remove(boolean withdraw) {
    publishSpans();
    incidents.removeAll(head.getWatermarkNanos());
    workspace.values().deleteRange(keys.lanePrefix(), Keys.lastWith(keys.lanePrefix()));
    if (withdraw) {
      workspace.outputs().spans(source.id(), TableWriter.empty(task.ordinal() * 1000L));
    }
  }

  @Override
  public Digest at(long timeNanos) {
    return windows.at(timeNanos);
  }

  @Override
  public void lostTime(LostTo cause, long startNanos, long endNanos) {
    long last = Level.windowAt(endNanos);
    long fromNanos = startNanos;
    for (long window = Math.max(Level.windowAt(startNanos), last - MAX_SPREAD_WINDOWS);
        fromNanos < endNanos;
        window++) {
      long toNanos = Math.min(endNanos, (window + 1) * Level.WINDOW_NANOS);
      windows.at(toNanos - 1).series(Table.LOST_TIME, cause.key()).add(toNanos - fromNanos);
      fromNanos = toNanos;
    }
  }

  @Override
  public boolean isLive() {
    return source.stored().getLive();
  }

  @Override
  public StackStore stacks() {
    return stacks;
  }

  @Override
  public Thresholds thresholds() {
    return source.thresholds();
  }

  @Override
  public Incidents incidents() {
    return incidents;
  }

  @Override
  public void count(Counter counter, long amount) {
    quality.count(counter, amount);
  }

  @Override
  public StoredSource source() {
    return source.stored();
  }

  @Override
  public void publish(Alert alert) {
    workspace.outputs().publish(Topics.Output.ALERTS, source.id(), alert);
  }
}
