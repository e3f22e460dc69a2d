package dev.holdup.topology.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.avro.DeadLetter;
import dev.holdup.avro.Mark;
import dev.holdup.avro.SourceHeader;
import dev.holdup.avro.store.StoredCount;
import dev.holdup.event.Task;
import dev.holdup.kafka.Topics;
import dev.holdup.topology.rules.RuleSettings;
import dev.holdup.topology.store.Keys;
import dev.holdup.topology.store.Store;
import dev.holdup.topology.store.Values;
import dev.holdup.topology.waits.WaitSites;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroRecords;
import dev.holdup.wire.BatchHead;
import dev.holdup.wire.EventBatch;
import dev.holdup.wire.Interner;
import dev.holdup.wire.Limits;
import dev.holdup.wire.MalformedRecordException;
import dev.holdup.wire.TraceBatchCodec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All the analysis of one partition's sources, with no knowledge of Kafka: batches go in, and the
 * store and the outputs have their effects after the next {@link #save}. Not thread-safe.
 */
public final class Partition {
  private static final int MAX_SOURCES = 100_000;
  private static final int INTERNER_SLOTS = 16_384;
  private static final int MAX_DEAD_LETTER_BYTES = 512 * 1024;

  /** One sweep stays far below the transaction timeout; the next goes on where it stopped. */
  private static final int MAX_EXPIRED_PER_SWEEP = 100;

  private static final long DETAIL_EXPIRY_INTERVAL_MILLIS = 600_000;

  private final Workspace workspace;
  private final RuleSettings rules;
  private final Duration retention;
  private final long heapBudgetBytes;
  private final TraceBatchCodec codec;
  private final Map<String, Source> sources = new HashMap<>();
  private final Set<Source> unsaved = new LinkedHashSet<>();

  /** The sources with lanes on the heap and their size, the least recently changed first. */
  private final Map<Source, Long> loaded = new LinkedHashMap<>();

  private final Map<Source, Long> detailExpiredMillis = new HashMap<>();
  private long loadedBytes;
  private long unsavedBytes;
  private boolean sourceEnded;

  /**
   * {@code heapBudgetBytes} bounds the lanes that stay on the heap between commits, and again what
   * gathers until the next.
   */
  public Partition(
      Store store, Outputs outputs, RuleSettings rules, Duration retention, long heapBudgetBytes) {
    Interner interner = new Interner(INTERNER_SLOTS);
    this.workspace =
        new Workspace(
            new Values(store, new AvroRecords(), interner), outputs, new WaitSites(rules));
    this.rules = rules;
    this.retention = retention;
    this.heapBudgetBytes = heapBudgetBytes;
    this.codec = new TraceBatchCodec(interner);
    workspace
        .values()
        .sources()
        .forEach(stored -> sources.put(stored.getId(), new Source(workspace, rules, stored)));
  }

  /**
   * @throws MalformedRecordException before anything has changed
   */
  public void process(Task task, String sourceId, AvroInput batch, long publishedMillis) {
    BatchHead head = codec.readHead(batch);
    Source source = sources.get(sourceId);
    sourceEnded |= head.mark() != Mark.NONE;
    if (head.mark() == Mark.RESET) {
      if (source != null) {
        source.removeLane(task, true);
        unsaved.add(source);
      }
      return;
    }
    boolean isNew = source == null || source.stored().getTasks() == 0;
    EventBatch body =
        codec.readEvents(
            batch,
            source == null || isNew
                ? head.source().getClockOffsetMicros()
                : source.stored().getClockOffsetMicros());
    if (source == null || isNew) {
      source = create(sourceId, head.source(), source);
    }
    unsavedBytes += source.apply(task, head, body, publishedMillis);
    unsaved.add(source);
    if (unsavedBytes > heapBudgetBytes) {
      save();
    }
  }

  /** Whether a lane has ended or been removed since the last save. */
  public boolean hasSourceEnded() {
    return sourceEnded;
  }

  private Source create(String id, SourceHeader header, @Nullable Source emptied) {
    if (id.isEmpty() || id.getBytes(UTF_8).length > Limits.MAX_SOURCE_ID_BYTES) {
      throw new MalformedRecordException(
          "the key must be a source id of 1 to " + Limits.MAX_SOURCE_ID_BYTES + " bytes");
    }
    if (emptied != null) {
      unsaved.remove(emptied);
      forget(emptied);
    } else if (sources.size() >= MAX_SOURCES) {
      throw new MalformedRecordException("this partition already has " + MAX_SOURCES + " sources");
    }
    Source source = new Source(workspace, rules, Source.describe(id, header));
    sources.put(id, source);
    return source;
  }

  /** Counts a record that cannot be decoded, and puts it on the dead-letter topic. */
  public void reject(
      String key, String topic, int partition, long offset, byte[] value, String reason) {
    StoredCount before = workspace.values().get(Keys.deadLetters(), StoredCount.class);
    workspace
        .values()
        .put(Keys.deadLetters(), new StoredCount(before == null ? 1 : before.getCount() + 1));
    ByteBuffer kept = ByteBuffer.wrap(value, 0, Math.min(value.length, MAX_DEAD_LETTER_BYTES));
    workspace
        .outputs()
        .publish(
            Topics.Output.DEAD_LETTERS,
            Limits.shorten(key),
            new DeadLetter(topic, partition, offset, Limits.shorten(reason), kept, value.length));
  }

  /**
   * Looks for silent and expired sources. During a backlog the wall clock says nothing about
   * either.
   *
   * @param caughtUpToMillis everything published before this time has been processed
   * @param listeningSinceMillis silence before this time does not count, as Kafka may have been
   *     down
   */
  public void sweep(long caughtUpToMillis, long listeningSinceMillis) {
    int expired = 0;
    long detailIntervalMillis = Math.min(DETAIL_EXPIRY_INTERVAL_MILLIS, retention.toMillis() / 4);
    for (Source source : sources.values()) {
      long lastSeenMillis = source.stored().getLastSeenMillis();
      long silentMillis = caughtUpToMillis - Math.max(lastSeenMillis, listeningSinceMillis);
      if (caughtUpToMillis - lastSeenMillis >= retention.toMillis()) {
        if (expired++ < MAX_EXPIRED_PER_SWEEP) {
          Stream.of(Task.values()).forEach(task -> source.removeLane(task, false));
          unsaved.add(source);
        }
      } else if (source.isRunningLive() && source.isSilenceDue(silentMillis)) {
        source.silent(silentMillis);
        unsaved.add(source);
      } else if (source.isRunningLive()
          && caughtUpToMillis
                  - detailExpiredMillis.computeIfAbsent(source, unused -> caughtUpToMillis)
              >= detailIntervalMillis
          && expired++ < MAX_EXPIRED_PER_SWEEP) {
        detailExpiredMillis.put(source, caughtUpToMillis);
        source.expireDetail(caughtUpToMillis, retention);
        unsaved.add(source);
      }
    }
  }

  /**
   * Writes everything that is only on the heap to the store and the outputs. It must precede each
   * commit.
   */
  public void save() {
    for (Source source : unsaved) {
      source.save();
      if (source.stored().getTasks() == 0) {
        forget(source);
      } else if (source.stored().getEndedTasks() == source.stored().getTasks()) {
        unload(source);
      } else {
        loadedBytes += source.heapBytes() - Objects.requireNonNullElse(loaded.remove(source), 0L);
        loaded.put(source, source.heapBytes());
      }
    }
    unsaved.clear();
    sourceEnded = false;
    unsavedBytes = 0;
    while (loadedBytes > heapBudgetBytes) {
      unload(loaded.keySet().iterator().next());
    }
  }

  private void forget(Source source) {
    unload(source);
    sources.remove(source.id());
    detailExpiredMillis.remove(source);
  }

  private void unload(Source source) {
    loadedBytes -= Objects.requireNonNullElse(loaded.remove(source), 0L);
    source.unloadLanes();
  }
}
