package dev.holdup.topology.aggregate;

import org.jspecify.annotations.Nullable;

/**
 * Where stored rows are added up. A query that regroups them needs no digest in between, and skips
 * what it will not show.
 */
public interface RowSink {
  /**
   * Where the row with these values goes; null to skip it. The row is used before the next call.
   */
  @Nullable Row row(Table table, String[] dimensions);

  interface Row {
    void addSums(long count, long total, long secondary, long max);

    /** Null to skip it. */
    @Nullable Distribution distribution();

    /** False if an example with this value would certainly not be kept. */
    boolean wantsExample(long value);

    void offer(Example example);
  }
}
