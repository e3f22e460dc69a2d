package dev.holdup.topology.job;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * Gives all of a process's stores one memory budget, where by default each would take about 100
 * MiB.
 */
public final class BoundedRocksDb implements RocksDBConfigSetter {
  private static final long TOTAL_BYTES = 192L << 20;
  private static final long WRITE_BUFFER_BYTES = 96L << 20;
  private static final Cache CACHE = new LRUCache(TOTAL_BYTES, -1, false, 0.1);
  private static final WriteBufferManager WRITE_BUFFERS =
      new WriteBufferManager(WRITE_BUFFER_BYTES, CACHE);

  /** Kafka Streams makes one for each store. */
  public BoundedRocksDb() {}

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> configs) {
    BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
    table
        .setBlockCache(CACHE)
        .setCacheIndexAndFilterBlocks(true)
        .setCacheIndexAndFilterBlocksWithHighPriority(true)
        .setPinL0FilterAndIndexBlocksInCache(true);
    options.setTableFormatConfig(table);
    options.setWriteBufferManager(WRITE_BUFFERS);
    // Queries fetch many keys that have long left the write buffers.
    options.setMemtablePrefixBloomSizeRatio(0.02).setMemtableWholeKeyFiltering(true);
    // Most bytes are written once, so merging files less often saves more than it costs readers.
    options.setWriteBufferSize(32L << 20).setLevel0FileNumCompactionTrigger(8);
    // Fresh files are soon merged again, so only the oldest are worth compressing.
    options.setBottommostCompressionType(CompressionType.LZ4_COMPRESSION);
  }

  /** The cache outlives each store. */
  @Override
  public void close(String storeName, Options options) {}
}
