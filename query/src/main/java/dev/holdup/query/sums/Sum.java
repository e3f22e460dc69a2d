package dev.holdup.query.sums;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.holdup.topology.aggregate.Distribution;
import dev.holdup.topology.aggregate.Example;
import dev.holdup.topology.aggregate.RowSink;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroOutput;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Rows of any number of sources, added up. Unlike a source's own sums, these can exceed a long. */
public final class Sum {
  private static final int MAX_EXAMPLES = 3;
  private static final Comparator<Sighting> LATEST_FIRST =
      Comparator.comparingLong((Sighting seen) -> seen.example().timeNanos())
          .reversed()
          .thenComparing(Sighting::source);
  private static final Comparator<Sighting> LARGEST_FIRST =
      Comparator.comparingLong((Sighting seen) -> seen.example().value())
          .reversed()
          .thenComparing(LATEST_FIRST);

  record Sighting(String source, Example example) {}

  /** The sketch travels in the store's own encoding. */
  record Wire(
      Table table,
      String source,
      long count,
      BigInteger total,
      BigInteger secondary,
      long max,
      String distribution,
      List<Sighting> examples) {}

  private final Table table;

  /** One of the sources, in which the row's stacks can be looked up. */
  final String source;

  final Distribution distribution = new Distribution();
  final List<Sighting> examples = new ArrayList<>(0);
  long count;
  BigInteger total = BigInteger.ZERO;
  BigInteger secondary = BigInteger.ZERO;
  long max = Long.MIN_VALUE;

  Sum(Table table, String source) {
    this.table = table;
    this.source = source;
  }

  /** Adds one source's stored rows to this sum. */
  RowSink.Row rowOf(String sourceId, boolean withExamples) {
    return new RowSink.Row() {
      @Override
      public void addSums(long moreCount, long moreTotal, long moreSecondary, long otherMax) {
        Sum.this.addSums(
            moreCount, BigInteger.valueOf(moreTotal), BigInteger.valueOf(moreSecondary), otherMax);
      }

      @Override
      public Distribution distribution() {
        return distribution;
      }

      @Override
      public boolean wantsExample(long value) {
        return withExamples
            && (table.examples() != Table.Examples.LARGEST
                || examples.size() < MAX_EXAMPLES
                || value >= examples.get(MAX_EXAMPLES - 1).example().value());
      }

      @Override
      public void offer(Example example) {
        Sum.this.offer(new Sighting(sourceId, example));
      }
    };
  }

  Sum add(Sum other) {
    addSums(other.count, other.total, other.secondary, other.max);
    distribution.merge(other.distribution);
    other.examples.forEach(this::offer);
    return this;
  }

  /** A new sum, so that the parts stay as they are. There must be at least one. */
  static Sum of(Collection<Sum> parts) {
    Sum first = parts.iterator().next();
    Sum all = new Sum(first.table, first.source);
    parts.forEach(all::add);
    return all;
  }

  private void addSums(
      long moreCount, BigInteger moreTotal, BigInteger moreSecondary, long otherMax) {
    count += moreCount;
    total = total.add(moreTotal);
    secondary = secondary.add(moreSecondary);
    max = Math.max(max, otherMax);
  }

  private void offer(Sighting seen) {
    Comparator<Sighting> order =
        table.examples() == Table.Examples.LARGEST ? LARGEST_FIRST : LATEST_FIRST;
    if (examples.size() < MAX_EXAMPLES || order.compare(seen, examples.get(MAX_EXAMPLES - 1)) < 0) {
      examples.add(seen);
      examples.sort(order);
      examples.subList(Math.min(MAX_EXAMPLES, examples.size()), examples.size()).clear();
    }
  }

  long quantile(double fraction) {
    return Math.min(max, distribution.quantile(fraction));
  }

  @JsonValue
  Wire toWire() {
    AvroOutput sketch = new AvroOutput();
    distribution.write(sketch);
    return new Wire(
        table,
        source,
        count,
        total,
        secondary,
        max,
        Base64.getEncoder().encodeToString(sketch.toBytes()),
        examples);
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Sum fromWire(Wire wire) {
    Sum sum = new Sum(wire.table(), wire.source());
    sum.addSums(wire.count(), wire.total(), wire.secondary(), wire.max());
    sum.distribution.mergeFrom(new AvroInput(Base64.getDecoder().decode(wire.distribution()), 0));
    sum.examples.addAll(wire.examples());
    return sum;
  }
}
