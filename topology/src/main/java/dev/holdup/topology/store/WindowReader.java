package dev.holdup.topology.store;

import dev.holdup.avro.store.OpenWindow;
import dev.holdup.avro.store.StoredWindows;
import dev.holdup.topology.aggregate.DigestCodec;
import dev.holdup.topology.aggregate.RowSink;
import dev.holdup.wire.AvroInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sums one lane's aggregates over a range of windows, from the fewest digests. Commits may land
 * while it reads: each event is still counted once, though some windows may be newer than the
 * lane's head.
 */
final class WindowReader {
  private final ValueReader values;
  private final Keys keys;
  private final StoredWindows state;
  private final RecentReads.OfLane lane;

  WindowReader(ValueReader values, RecentReads.OfLane lane) {
    this.values = values;
    this.lane = lane;
    this.keys = lane.keys;
    this.state = lane.head.getWindows();
  }

  /** Adds the windows from {@code first} up to and including {@code last}. */
  void sum(long first, long last, int tableBits, RowSink target) {
    // A range that reaches past the lane's data is widened, so that it covers whole nodes.
    long from = first <= state.getFirstWindow() ? Long.MIN_VALUE : first;
    long to = last >= state.getLastWindow() ? Long.MAX_VALUE : last;
    state.getDays().forEach(day -> sum(Level.DAY, day, from, to, tableBits, target));
  }

  private void sum(Level level, long node, long from, long to, int tableBits, RowSink target) {
    long first = level.firstWindow(node);
    long last = level.lastWindow(node);
    if (last < Math.max(from, state.getFirstWindow())
        || first > Math.min(to, state.getLastWindow())) {
      return;
    }
    if (level == Level.WINDOW) {
      sumWindow(node, tableBits, target);
    } else if (first >= from
        && last <= to
        && !state.getStale().get(level.ordinal() - 1).contains(node)) {
      merge(lane.digest(values, level, node), Long.MIN_VALUE, tableBits, target);
    } else {
      Level below = level.below();
      for (long child = below.nodeOf(first); child <= below.nodeOf(last); child++) {
        sum(below, child, from, to, tableBits, target);
      }
    }
  }

  /** The journal comes first: an entry that has gone by then is in the digest that is read next. */
  private void sumWindow(long window, int tableBits, RowSink target) {
    List<byte @Nullable []> journal = new ArrayList<>();
    for (OpenWindow open : state.getOpen()) {
      for (int entry = 0; open.getWindow() == window && entry < open.getEntries(); entry++) {
        journal.add(values.get(keys.of(Keys.Kind.JOURNAL, window, entry)));
      }
    }
    long sealedThrough =
        merge(
            journal.isEmpty()
                ? lane.digest(values, Level.WINDOW, window)
                : values.get(keys.digest(Level.WINDOW, window)),
            Long.MIN_VALUE,
            tableBits,
            target);
    journal.forEach(entry -> merge(entry, sealedThrough, tableBits, target));
  }

  /** Adds a digest if it was written after the given sequence number, and returns its own. */
  private long merge(byte @Nullable [] value, long afterSequence, int tableBits, RowSink target) {
    if (value == null) {
      return Long.MIN_VALUE;
    }
    AvroInput in = ValueReader.open(value);
    long sequence = DigestCodec.readSequence(in);
    if (sequence > afterSequence) {
      values.digests().mergeTables(in, tableBits, target);
    }
    return sequence;
  }
}
