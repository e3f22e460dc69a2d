package dev.holdup.topology.diagnosis;

import com.carrotsearch.hppc.LongHashSet;
import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.store.diagnosis.Family;
import dev.holdup.avro.store.diagnosis.KnownExecutor;
import dev.holdup.avro.store.diagnosis.KnownTarget;
import dev.holdup.avro.store.diagnosis.PinnedCarriers;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.avro.store.diagnosis.StoredFamilies;
import dev.holdup.event.Hashes;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.ExecutorReading;
import dev.holdup.topology.store.Part;
import dev.holdup.topology.store.Parts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What seldom changes about a process: its <em>families</em>, which are the threads whose names
 * differ only in a final number and so stand for a pool, what is known of their executors, and whom
 * each of its calls goes to.
 */
final class Families {
  private static final Part<StoredFamilies> PART = Part.of("families", 1, StoredFamilies.class);
  private static final int MAX_FAMILIES = 256;
  private static final int MAX_TARGETS = 128;

  /** A family this large is a thread for each task, and no pool. */
  private static final int MAX_MEMBERS = 2048;

  /** An idle executor is read every ten seconds. One that is not read for this long has gone. */
  private static final long EXECUTOR_KEPT_NANOS = 30 * Stay.SECOND_NANOS;

  /** Time in a queue is known to within a reading, so this is the second in a row. */
  private static final long STARVED_NANOS = Stay.SECOND_NANOS / 2;

  private final Parts.Slot<StoredFamilies> slot;
  private final Map<String, KnownExecutor> executors = new LinkedHashMap<>();
  private final Map<String, Family> byName = new LinkedHashMap<>();
  private final Map<Long, String> targets = new LinkedHashMap<>();

  /** The calls of {@link #add} that would change nothing. Every wait makes one. */
  private final LongHashSet repeats = new LongHashSet();

  private @Nullable PinnedCarriers pinnedCarriers;

  Families(Parts parts) {
    slot = parts.slot(PART);
    slot.load()
        .map(Thaw::lists)
        .ifPresent(
            stored -> {
              stored.getFamilies().forEach(family -> byName.put(family.getName(), family));
              stored.getExecutors().forEach(known -> executors.put(known.getFamily(), known));
              pinnedCarriers = stored.getPinnedCarriers();
              stored.getTargets().forEach(known -> targets.put(known.getRoot(), known.getTarget()));
            });
  }

  /** "" for a thread whose name does not end in a number. */
  static String nameOf(String thread) {
    int end = thread.length();
    while (end > 0 && Character.isDigit(thread.charAt(end - 1))) {
      end--;
    }
    return end == thread.length() ? "" : thread.substring(0, end);
  }

  void add(ThreadRef thread, boolean tookTask) {
    long call = Hashes.combine(thread.key(), 2L * thread.name().hashCode() + (tookTask ? 1 : 0));
    if (repeats.size() == MAX_MEMBERS) {
      repeats.clear();
    }
    if (!repeats.add(call)) {
      return;
    }
    String name = nameOf(thread.name());
    Family family = byName.get(name);
    if (family == null) {
      if (name.isEmpty() || byName.size() == MAX_FAMILIES) {
        return;
      }
      family = new Family(name, new ArrayList<>(), false);
      byName.put(name, family);
    }
    if (ThreadSets.add(family.getMembers(), thread.key(), MAX_MEMBERS)
        || (tookTask && !family.getTookTasks())) {
      family.setTookTasks(tookTask || family.getTookTasks());
      slot.changed();
    }
  }

  void remove(ThreadRef thread) {
    repeats.clear();
    Family family = byName.get(nameOf(thread.name()));
    if (family != null && ThreadSets.remove(family.getMembers(), thread.key())) {
      if (family.getMembers().isEmpty()) {
        byName.remove(family.getName());
      }
      slot.changed();
    }
  }

  /** Before a dump lists all threads afresh. */
  void forgetMembers() {
    repeats.clear();
    byName.values().removeIf(family -> family.getMembers().isEmpty());
    byName.values().forEach(family -> family.getMembers().clear());
    slot.changed();
  }

  /** 0 if it is no pool. */
  int size(String name) {
    Family family = byName.get(name);
    return family == null || family.getMembers().size() == MAX_MEMBERS
        ? 0
        : family.getMembers().size();
  }

  boolean tookTasks(String name) {
    Family family = byName.get(name);
    return family != null && family.getTookTasks();
  }

  /** Where executors share a family, one that is full counts. */
  void read(ExecutorReading reading) {
    String name = nameOf(reading.thread().name());
    if (name.isEmpty() || (executors.size() == MAX_FAMILIES && !executors.containsKey(name))) {
      return;
    }
    KnownExecutor known =
        executors.computeIfAbsent(name, unused -> new KnownExecutor(name, 0L, 0L, 0, 0L, 0L));
    if (reading.isFull()) {
      known.setFullNanos(reading.timeNanos());
      known.setWorkerLimit(reading.workerLimit());
      known.setQueuedTasks(reading.queuedTasks());
      if (reading.kind() == ExecutorKind.CARRIERS && reading.queuedNanos() >= STARVED_NANOS) {
        known.setStarvedNanos(reading.timeNanos());
      }
    }
    // Noting every reading would have a healthy source's state saved every second.
    if (reading.isFull()
        || Math.abs(reading.timeNanos() - known.getReadNanos()) > EXECUTOR_KEPT_NANOS / 2) {
      known.setReadNanos(reading.timeNanos());
      slot.changed();
    }
  }

  /** Null unless the family's executor has been read lately. */
  @Nullable KnownExecutor executor(String name) {
    return executors.get(name);
  }

  /** The pool of carrier threads, if virtual threads have waited long for one since this time. */
  @Nullable KnownExecutor carriersStarvedSince(long nanos) {
    for (KnownExecutor known : executors.values()) {
      if (known.getStarvedNanos() != 0 && known.getStarvedNanos() >= nanos) {
        return known;
      }
    }
    return null;
  }

  @Nullable PinnedCarriers pinnedCarriers() {
    return pinnedCarriers;
  }

  void setPinnedCarriers(PinnedCarriers latest) {
    pinnedCarriers = latest;
    slot.changed();
  }

  void forgetExecutorsUnreadAt(long nowNanos) {
    if (executors
        .values()
        .removeIf(known -> Math.abs(nowNanos - known.getReadNanos()) > EXECUTOR_KEPT_NANOS)) {
      slot.changed();
    }
  }

  /** A call that has not ended names no peer, but earlier calls from its place did. */
  void called(Place place, String target) {
    String known = targets.get(place.getRoot());
    if (known == null ? targets.size() < MAX_TARGETS : !known.isEmpty() && !known.equals(target)) {
      targets.put(place.getRoot(), known == null ? target : "");
      slot.changed();
    }
  }

  /** "" if there has been none, or several. */
  String targetOf(Place place) {
    return targets.getOrDefault(place.getRoot(), "");
  }

  void save() {
    slot.save(
        () ->
            byName.isEmpty() && targets.isEmpty() && executors.isEmpty() && pinnedCarriers == null
                ? null
                : new StoredFamilies(
                    List.copyOf(byName.values()),
                    targets.entrySet().stream()
                        .map(known -> new KnownTarget(known.getKey(), known.getValue()))
                        .toList(),
                    List.copyOf(executors.values()),
                    pinnedCarriers));
  }
}
