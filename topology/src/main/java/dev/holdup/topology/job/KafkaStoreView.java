package dev.holdup.topology.job;

import dev.holdup.topology.store.Store;
import dev.holdup.topology.store.StoreView;
import java.util.function.BiPredicate;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** A Kafka Streams store as the analysis and the queries see it. */
public class KafkaStoreView implements StoreView {
  private final ReadOnlyKeyValueStore<Bytes, byte[]> store;

  public KafkaStoreView(ReadOnlyKeyValueStore<Bytes, byte[]> store) {
    this.store = store;
  }

  @Override
  public final byte @Nullable [] get(byte[] key) {
    return store.get(Bytes.wrap(key));
  }

  @Override
  public final void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    try (KeyValueIterator<Bytes, byte[]> entries = store.range(Bytes.wrap(from), Bytes.wrap(to))) {
      boolean wanted = true;
      while (wanted && entries.hasNext()) {
        KeyValue<Bytes, byte[]> entry = entries.next();
        wanted = entry.value == null || visitor.test(entry.key.get(), entry.value);
      }
    }
  }

  static final class Writable extends KafkaStoreView implements Store {
    private final KeyValueStore<Bytes, byte[]> target;

    Writable(KeyValueStore<Bytes, byte[]> store) {
      super(store);
      this.target = store;
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
      target.put(Bytes.wrap(key), value);
    }
  }
}
