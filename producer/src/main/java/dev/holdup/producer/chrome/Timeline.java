package dev.holdup.producer.chrome;

import dev.holdup.producer.read.RecordSorter;
import dev.holdup.producer.read.TraceSink;
import dev.holdup.wire.AvroOutput;
import dev.holdup.wire.Interner;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts items in time order, enclosing spans first. Whether a B/E pair encloses a complete event,
 * lies inside it or crosses it is only known from its end, so the halves of pairs are sorted and
 * joined first, and then sorted with the rest.
 */
final class Timeline implements Closeable {
  private static final int MAX_OPEN_PAIRS = 1 << 16;

  /** How far down its track an end looks for the begin that suits it best. */
  private static final int MAX_SEARCH_DEPTH = 64;

  private static final int DEPTH_BITS = 8;

  /** Receives the items in order. */
  interface Visitor {
    void accept(long timeNanos, Item item);
  }

  private record Open(long timeNanos, Item begin) {}

  private final RecordSorter halves = new RecordSorter();
  private final RecordSorter whole = new RecordSorter();
  private final AvroOutput encoder = new AvroOutput();
  private final Interner strings = new Interner(1 << 13);
  private final Map<Long, List<Open>> tracks = new LinkedHashMap<>();
  private final TraceSink sink;
  private int openPairs;

  Timeline(TraceSink sink) {
    this.sink = sink;
  }

  void add(long timeNanos, Item item) throws IOException {
    switch (item.type()) {
      case BEGIN, END, ASYNC_BEGIN, ASYNC_END -> halves.add(timeNanos, 0, item.encode(encoder));
      case SPAN -> addSpan(timeNanos, item, 0);
      default -> whole.add(timeNanos, 0, item.encode(encoder));
    }
  }

  /** Hands over every item, with no halves left. Call it once. */
  void drain(Visitor visitor) throws IOException {
    halves.drain((timeNanos, record) -> join(timeNanos, Item.decode(record, strings)));
    abandonOpenPairs();
    whole.drain((timeNanos, record) -> visitor.accept(timeNanos, Item.decode(record, strings)));
  }

  @Override
  public void close() throws IOException {
    try (halves) {
      whole.close();
    }
  }

  private void join(long timeNanos, Item half) throws IOException {
    if (half.type() == ItemType.BEGIN || half.type() == ItemType.ASYNC_BEGIN) {
      if (openPairs == MAX_OPEN_PAIRS) {
        sink.count("forgottenSlices", openPairs);
        abandonOpenPairs();
      }
      tracks
          .computeIfAbsent(half.track(), unused -> new ArrayList<>())
          .add(new Open(timeNanos, half));
      openPairs++;
      return;
    }
    List<Open> track = tracks.get(half.track());
    if (track == null) {
      add(timeNanos, half.as(ItemType.STRAY_END, 0));
      return;
    }
    int depth = beginOf(half, track);
    Open open = track.remove(depth);
    openPairs--;
    if (track.isEmpty()) {
      tracks.remove(half.track());
    }
    finish(open, Math.min(timeNanos - open.timeNanos(), Item.UNCLOSED), depth);
  }

  /** The innermost begin, unless another has the end's name and process and that one has not. */
  private int beginOf(Item end, List<Open> track) {
    int innermost = track.size() - 1;
    for (int depth = innermost; depth >= Math.max(0, track.size() - MAX_SEARCH_DEPTH); depth--) {
      Item begin = track.get(depth).begin();
      if (begin.processId() == end.processId()
          && (end.name().isEmpty() || end.name().equals(begin.name()))) {
        return depth;
      }
    }
    if (end.type() == ItemType.END) {
      sink.count("misnamedEnds", 1);
    }
    return innermost;
  }

  private void abandonOpenPairs() throws IOException {
    for (List<Open> track : tracks.values()) {
      for (int depth = 0; depth < track.size(); depth++) {
        finish(track.get(depth), Item.UNCLOSED, depth);
      }
    }
    tracks.clear();
    openPairs = 0;
  }

  private void finish(Open open, long durationNanos, int depth) throws IOException {
    ItemType type = open.begin().type() == ItemType.BEGIN ? ItemType.SPAN : ItemType.ASYNC_SPAN;
    addSpan(open.timeNanos(), open.begin().as(type, durationNanos), depth);
  }

  /** Of spans that start together, the longer comes first; of equal ones, the outer. */
  private void addSpan(long timeNanos, Item span, int depth) throws IOException {
    long tieBreak = Math.min(depth, (1 << DEPTH_BITS) - 1) - (span.value() << DEPTH_BITS);
    whole.add(timeNanos, tieBreak, span.encode(encoder));
  }
}
