package dev.holdup.topology.waits;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.holdup.avro.store.HandoffPage;
import dev.holdup.avro.store.StoredHandoff;
import dev.holdup.avro.store.StoredWaits;
import dev.holdup.event.ThreadRef;
import dev.holdup.topology.store.Keys;
import dev.holdup.topology.store.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A lane's most recent hand-offs, linked by lock. A finished wait is split among those that fall
 * within it. They are stored in pages, so a commit writes only what is new.
 */
final class HandoffLog {
  static final int CAPACITY = 16_384;
  private static final int PAGE = 256;

  /**
   * Entries later than a wait are few: samples that overtook it, or the start of an earlier dump.
   */
  private static final int MAX_SKIPPED = 256;

  private final Values values;
  private final Keys keys;
  private final ArrayDeque<List<Handoff>> pages = new ArrayDeque<>();
  private final LongObjectHashMap<Handoff> latest = new LongObjectHashMap<>();
  private long first;
  private long next;
  private long savedFirst;
  private long savedNext;
  private long forgottenUntilNanos;

  HandoffLog(Values values, Keys keys, StoredWaits stored) {
    this.values = values;
    this.keys = keys;
    first = stored.getFirstHandoff();
    next = first;
    forgottenUntilNanos = stored.getForgottenUntilNanos();
    while (next < stored.getNextHandoff()) {
      load(requireNonNull(values.get(pageKey(next), HandoffPage.class)));
    }
    savedFirst = first;
    savedNext = next;
  }

  void add(Handoff handoff) {
    if (next % PAGE == 0) {
      if (next - first == CAPACITY) {
        forgetOldestPage();
      }
      pages.addLast(new ArrayList<>());
    }
    pages.getLast().add(handoff);
    next++;
    Handoff earlier = latest.put(handoff.lock, handoff);
    if (earlier != null) {
      handoff.earlier = earlier;
      earlier.later = handoff;
    }
  }

  /** The lock's latest entry that is not after this time. */
  @Nullable Handoff latest(long lock, long timeNanos) {
    Handoff entry = latest.get(lock);
    for (int skipped = 0; entry != null && entry.timeNanos > timeNanos; skipped++) {
      entry = skipped < MAX_SKIPPED ? entry.earlier : null;
    }
    return entry;
  }

  /** Hand-offs up to this time may have happened without the log knowing. */
  long forgottenUntilNanos() {
    return forgottenUntilNanos;
  }

  int size() {
    return (int) (next - first);
  }

  private void forgetOldestPage() {
    for (Handoff handoff : pages.removeFirst()) {
      forgottenUntilNanos = handoff.timeNanos;
      if (handoff.later == null) {
        latest.remove(handoff.lock);
      } else {
        handoff.later.earlier = null;
        handoff.later = null;
      }
    }
    first += PAGE;
  }

  void save(StoredWaits stored) {
    for (; savedFirst < Math.min(first, savedNext); savedFirst += PAGE) {
      values.delete(pageKey(savedFirst));
    }
    long start = first;
    for (List<Handoff> page : pages) {
      if (start + page.size() > savedNext) {
        values.put(pageKey(start), encode(page));
      }
      start += PAGE;
    }
    savedFirst = first;
    savedNext = next;
    stored.setFirstHandoff(first);
    stored.setNextHandoff(next);
    stored.setForgottenUntilNanos(forgottenUntilNanos);
  }

  private static HandoffPage encode(List<Handoff> page) {
    Map<ThreadRef, Integer> threads = new LinkedHashMap<>();
    Map<String, Integer> stacks = new LinkedHashMap<>();
    List<StoredHandoff> handoffs = new ArrayList<>(page.size());
    long previousNanos = 0;
    for (Handoff handoff : page) {
      handoffs.add(
          new StoredHandoff(
              handoff.timeNanos - previousNanos,
              handoff.lock,
              handoff.type,
              indexOf(handoff.holder.thread(), threads),
              indexOf(handoff.previousOwner, threads),
              indexOf(handoff.holder.stack(), stacks)));
      previousNanos = handoff.timeNanos;
    }
    return new HandoffPage(
        threads.keySet().stream().map(Values::stored).toList(),
        List.copyOf(stacks.keySet()),
        handoffs);
  }

  private static <T> Integer indexOf(T value, Map<T, Integer> table) {
    Integer index = table.get(value);
    if (index == null) {
      index = table.size();
      table.put(value, index);
    }
    return index;
  }

  private void load(HandoffPage page) {
    List<ThreadRef> threads = page.getThreads().stream().map(Values::thread).toList();
    long timeNanos = 0;
    for (StoredHandoff stored : page.getHandoffs()) {
      timeNanos += stored.getDeltaNanos();
      Holder holder =
          new Holder(threads.get(stored.getThread()), page.getStacks().get(stored.getStack()));
      add(
          new Handoff(
              timeNanos,
              stored.getLock(),
              stored.getType(),
              holder,
              threads.get(stored.getPreviousOwner())));
    }
  }

  private byte[] pageKey(long entry) {
    return keys.of(Keys.Kind.HANDOFFS, entry / PAGE);
  }
}
