package dev.holdup.query.fleet;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** The start of a ranked list, and the length of the whole. */
public record Top<T>(List<T> first, long total) {
  public static <T> Top<T> of(Stream<List<T>> batches, Comparator<T> order, int keep) {
    Ranking<T> ranking = new Ranking<>(order, keep);
    batches.forEach(batch -> batch.forEach(ranking::add));
    return ranking.top();
  }

  public Top<T> plus(Top<T> other, Comparator<T> order, int keep) {
    return new Top<>(of(Stream.of(first, other.first), order, keep).first, total + other.total);
  }

  /** Keeps the first few of any number of items. */
  public static final class Ranking<T> {
    private final Comparator<T> order;
    private final int keep;
    private final PriorityQueue<T> lastOnTop;
    private long total;

    public Ranking(Comparator<T> order, int keep) {
      this.order = order;
      this.keep = keep;
      this.lastOnTop = new PriorityQueue<>(order.reversed());
    }

    public void add(T item) {
      total++;
      if (lastOnTop.size() < keep) {
        lastOnTop.add(item);
      } else if (keep > 0 && order.compare(item, lastOnTop.element()) < 0) {
        lastOnTop.remove();
        lastOnTop.add(item);
      }
    }

    public Top<T> top() {
      return new Top<>(lastOnTop.stream().sorted(order).toList(), total);
    }
  }
}
