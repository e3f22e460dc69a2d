package dev.holdup.topology.job;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.QueryableStoreType;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.internals.StateStoreProvider;

/**
 * Finds one partition's store once for a whole query. Kafka's own type searches all tasks again for
 * every key, which costs over half as much as reading it.
 */
final class CommittedStore implements QueryableStoreType<ReadOnlyKeyValueStore<Bytes, byte[]>> {
  private final QueryableStoreType<ReadOnlyKeyValueStore<Bytes, byte[]>> usual =
      QueryableStoreTypes.keyValueStore();

  @Override
  public boolean accepts(StateStore store) {
    return usual.accepts(store);
  }

  /** The provider throws if it has no such store. */
  @Override
  public ReadOnlyKeyValueStore<Bytes, byte[]> create(StateStoreProvider provider, String name) {
    return provider.stores(name, usual).get(0).readOnly(IsolationLevel.READ_COMMITTED);
  }
}
