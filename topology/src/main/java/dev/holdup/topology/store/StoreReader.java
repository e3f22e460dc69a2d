package dev.holdup.topology.store;

import dev.holdup.avro.store.StoredCount;
import dev.holdup.avro.store.StoredSource;
import dev.holdup.wire.AvroRecords;
import dev.holdup.wire.Interner;
import java.util.List;
import java.util.Optional;

/** Answers questions from one partition's store. Make one for each query: it is not thread-safe. */
public final class StoreReader {
  private static final ThreadLocal<AvroRecords> RECORDS = ThreadLocal.withInitial(AvroRecords::new);
  private static final ThreadLocal<Interner> INTERNER =
      ThreadLocal.withInitial(() -> new Interner(4096));

  private final ValueReader values;
  private final RecentReads recent;

  public StoreReader(StoreView view, RecentReads recent) {
    this.recent = recent;
    this.values = new ValueReader(view, RECORDS.get(), INTERNER.get());
  }

  /** In the order of their ids. */
  public List<SourceView> sources() {
    return values.sources().stream().map(source -> new SourceView(values, recent, source)).toList();
  }

  public Optional<SourceView> source(String id) {
    return Optional.ofNullable(values.get(Keys.source(id), StoredSource.class))
        .map(source -> new SourceView(values, recent, source));
  }

  /** Records of this partition that went to the dead-letter topic. */
  public long deadLetters() {
    StoredCount stored = values.get(Keys.deadLetters(), StoredCount.class);
    return stored == null ? 0 : stored.getCount();
  }
}
