package dev.holdup.topology.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The digests that one job's queries have just read. A dashboard asks a dozen questions about the
 * same range, and fetching from the store is half of what each costs. A lane's entries serve only
 * until it is next saved. Thread-safe.
 */
public final class RecentDigests {
  private static final long MAX_BYTES = 128L << 20;
  private static final int OVERHEAD_BYTES = 150;
  private static final Duration KEPT = Duration.ofSeconds(30);
  private static final byte[] ABSENT = {};

  private final Cache<ByteBuffer, OfLane> lanes =
      Caffeine.newBuilder()
          .maximumWeight(Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / 16))
          .weigher((ByteBuffer prefix, OfLane lane) -> lane.weighedBytes)
          .expireAfterAccess(KEPT)
          .executor(Runnable::run)
          .build();

  public RecentDigests() {}

  /** A lane that was removed and made again repeats its sequence, but not the time last seen. */
  OfLane of(Keys keys, long sequence, long lastSeenMillis) {
    ByteBuffer prefix = ByteBuffer.wrap(keys.lanePrefix());
    OfLane known = lanes.getIfPresent(prefix);
    if (known == null || known.sequence != sequence || known.lastSeenMillis != lastSeenMillis) {
      known = new OfLane(prefix, sequence, lastSeenMillis);
      lanes.put(prefix, known);
    }
    return known;
  }

  final class OfLane {
    private static final int WEIGHED_AT_FIRST = 4096;
    private static final int MAX_LANE_BYTES = 16 << 20;

    private final ByteBuffer prefix;
    private final long sequence;
    private final long lastSeenMillis;
    private final Map<Long, byte[]> digests = new ConcurrentHashMap<>();
    private int bytes;
    private volatile int weighedBytes = WEIGHED_AT_FIRST;

    private OfLane(ByteBuffer prefix, long sequence, long lastSeenMillis) {
      this.prefix = prefix;
      this.sequence = sequence;
      this.lastSeenMillis = lastSeenMillis;
    }

    byte @Nullable [] get(ValueReader values, Keys keys, Level level, long node) {
      long id = node * Level.ALL.length + level.ordinal();
      byte[] digest = digests.get(id);
      if (digest == null) {
        byte[] stored = values.get(keys.digest(level, node));
        digest = stored == null ? ABSENT : stored;
        keep(id, digest);
      }
      return digest.length == 0 ? null : digest;
    }

    /** The cache weighs an entry only when it is put, so it is told of growth in steps. */
    private synchronized void keep(long id, byte[] digest) {
      if (digest.length + OVERHEAD_BYTES <= MAX_LANE_BYTES - bytes
          && digests.put(id, digest) == null) {
        bytes += digest.length + OVERHEAD_BYTES;
        if (bytes > weighedBytes) {
          weighedBytes = bytes + bytes / 2;
          lanes.asMap().replace(prefix, this, this);
        }
      }
    }
  }
}
