package dev.holdup.agent;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The parks that are going on, by thread. It takes no lock, since it is used inside every lock's
 * slow path and by the scheduler of virtual threads. A thread's park is in one of the few slots
 * that follow its hash, and only that thread adds or removes it, or whoever has it while it is
 * unmounted.
 */
final class ParkTable {
  private static final int PROBES = 16;

  private final AtomicReferenceArray<@Nullable Park> slots;
  private final int mask;

  /** How many slots a search has to try: as many as any park has needed. */
  private final AtomicInteger reach = new AtomicInteger(1);

  /**
   * For each kind of wait, a bit for each slot that may have a virtual thread's, so that a search
   * need not touch 100,000 parks. A bit outlasts its park, until a search finds that out.
   */
  private final AtomicLongArray[] hints = new AtomicLongArray[Park.Awaited.values().length];

  ParkTable(int sizeBits) {
    mask = (1 << sizeBits) - 1;
    slots = new AtomicReferenceArray<>(mask + PROBES);
    Arrays.setAll(hints, kind -> new AtomicLongArray(slots.length() / Long.SIZE + 1));
  }

  /** Returns false if there is no room. */
  boolean add(Park park) {
    int first = firstSlot(park.thread);
    for (int slot = first; slot < first + PROBES; slot++) {
      Park there = slots.get(slot);
      // A park that ended with an exception is still here.
      if ((there == null || there.thread == park.thread)
          && slots.compareAndSet(slot, there, park)) {
        for (int known = reach.get(); known <= slot - first; known = reach.get()) {
          reach.compareAndSet(known, slot - first + 1);
        }
        if (park.isVirtual) {
          hint(park.awaited, slot, true);
        }
        return true;
      }
    }
    return false;
  }

  void forEachVirtual(Consumer<Park> action) {
    for (int slot = 0; slot < slots.length(); slot++) {
      Park park = slots.get(slot);
      if (park != null && park.isVirtual) {
        action.accept(park);
      }
    }
  }

  /**
   * Goes round the virtual threads' parks of one kind, from this slot on, for as long as {@code
   * takes} takes them. Returns the slot of the park that it refused, or -1 if it took all.
   */
  int offerVirtual(Park.Awaited awaited, int fromSlot, Predicate<Park> takes) {
    int refused = offerVirtual(awaited, fromSlot, slots.length(), takes);
    return refused >= 0 ? refused : offerVirtual(awaited, 0, fromSlot, takes);
  }

  private int offerVirtual(Park.Awaited awaited, int fromSlot, int endSlot, Predicate<Park> takes) {
    AtomicLongArray words = hintsOf(awaited);
    for (int slot = fromSlot; slot < endSlot; slot++) {
      long bitsFromSlot = words.get(slot / Long.SIZE) >>> slot;
      if (bitsFromSlot == 0) {
        slot |= Long.SIZE - 1;
      } else if ((bitsFromSlot & 1) != 0) {
        Park park = checkHint(awaited, slot);
        if (park != null && !takes.test(park)) {
          return slot;
        }
      }
    }
    return -1;
  }

  /** It clears the bit before it looks, since a park that comes meanwhile relies on seeing it. */
  private @Nullable Park checkHint(Park.Awaited awaited, int slot) {
    hint(awaited, slot, false);
    Park park = slots.get(slot);
    if (park == null || !park.isVirtual || park.awaited != awaited) {
      return null;
    }
    hint(awaited, slot, true);
    return park;
  }

  private void hint(Park.Awaited awaited, int slot, boolean wanted) {
    AtomicLongArray words = hintsOf(awaited);
    long bit = 1L << slot;
    long word;
    do {
      word = words.get(slot / Long.SIZE);
    } while (((word & bit) != 0) != wanted
        && !words.compareAndSet(slot / Long.SIZE, word, word ^ bit));
  }

  @SuppressWarnings("EnumOrdinal") // It is never stored.
  private AtomicLongArray hintsOf(Park.Awaited awaited) {
    return hints[awaited.ordinal()];
  }

  @Nullable Park find(Thread thread) {
    return search(thread, false);
  }

  @Nullable Park remove(Thread thread) {
    return search(thread, true);
  }

  private @Nullable Park search(Thread thread, boolean remove) {
    int first = firstSlot(thread);
    int end = first + reach.get();
    for (int slot = first; slot < end; slot++) {
      Park park = slots.get(slot);
      if (park != null && park.thread == thread) {
        if (remove) {
          slots.lazySet(slot, null);
        }
        return park;
      }
    }
    return null;
  }

  /** Not by its id or hashCode, which a subclass can override with the application's code. */
  private int firstSlot(Thread thread) {
    return System.identityHashCode(thread) & mask;
  }
}
