package dev.holdup.topology.store;

import dev.holdup.avro.store.StoredSource;
import dev.holdup.event.Hashes;
import dev.holdup.event.TraceEvent;
import dev.holdup.topology.aggregate.DigestCodec;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroRecords;
import dev.holdup.wire.Interner;
import dev.holdup.wire.TraceBatchCodec;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the store's values. Every value becomes a changelog record, which Kafka limits to 1 MiB, so
 * a larger one is split. Not thread-safe.
 *
 * <pre>
 * format version (1) | Avro binary
 * SPLIT | parts, 4 bytes | hash of the whole, 8 bytes     and under key + part number, 4 bytes:
 * PART | bytes
 * </pre>
 */
public class ValueReader {
  static final byte VERSION = 1;
  static final byte SPLIT = -1;
  static final byte PART = -2;
  private static final int SPLIT_READ_ATTEMPTS = 20;

  private final StoreView view;
  private final AvroRecords records;
  private final Interner interner;
  private final DigestCodec digests;

  public ValueReader(StoreView view, AvroRecords records, Interner interner) {
    this.view = view;
    this.records = records;
    this.interner = interner;
    this.digests = new DigestCodec(interner);
  }

  public final AvroRecords records() {
    return records;
  }

  final DigestCodec digests() {
    return digests;
  }

  public final <T extends SpecificRecord> @Nullable T get(byte[] key, Class<T> type) {
    byte[] value = get(key);
    return value == null ? null : records.read(type, open(value));
  }

  /** Visits the values from one key up to and including another, while the visitor returns true. */
  public final <T extends SpecificRecord> void scan(
      byte[] from, byte[] to, Class<T> type, BiPredicate<byte[], T> visitor) {
    view.scan(
        from,
        to,
        (key, stored) -> {
          byte[] value = stored[0] == SPLIT ? get(key) : stored;
          return value == null
              || value[0] == PART
              || visitor.test(key, records.read(type, open(value)));
        });
  }

  public final <T extends SpecificRecord> List<T> allWith(byte[] prefix, Class<T> type) {
    List<T> values = new ArrayList<>();
    scan(prefix, Keys.lastWith(prefix), type, (key, value) -> values.add(value));
    return values;
  }

  public final List<StoredSource> sources() {
    return allWith(Keys.FIRST_SOURCE, StoredSource.class);
  }

  /** Decodes a record that is nested in another as bytes. */
  public final <T extends SpecificRecord> T nested(ByteBuffer bytes, Class<T> type) {
    return records.read(type, input(bytes));
  }

  /** Decodes what {@link Values#nest(Collection)} made. */
  public final List<TraceEvent> nestedEvents(ByteBuffer bytes) {
    return bytes.hasRemaining()
        ? new TraceBatchCodec(interner).readEvents(input(bytes), 0).events()
        : List.of();
  }

  public static AvroInput input(ByteBuffer bytes) {
    byte[] copy = new byte[bytes.remaining()];
    bytes.duplicate().get(copy);
    return new AvroInput(copy, 0);
  }

  final byte @Nullable [] get(byte[] key) {
    // A commit can land between the reads of two parts; the hash tells.
    for (int attempt = 0; attempt < SPLIT_READ_ATTEMPTS; attempt++) {
      byte[] value = view.get(key);
      if (value == null || value[0] != SPLIT) {
        return value;
      }
      ByteBuffer header = ByteBuffer.wrap(value, 1, value.length - 1);
      ByteArrayOutputStream whole = new ByteArrayOutputStream();
      for (int part = 0, parts = header.getInt(); part < parts; part++) {
        byte[] bytes = view.get(partKey(key, part));
        if (bytes != null) {
          whole.write(bytes, 1, bytes.length - 1);
        }
      }
      byte[] joined = whole.toByteArray();
      if (Hashes.of(joined, 0, joined.length) == header.getLong()) {
        return joined;
      }
    }
    throw new IllegalStateException("a split value kept changing while it was read");
  }

  static AvroInput open(byte[] value) {
    if (value[0] != VERSION) {
      throw new IllegalStateException(
          "the store has a value in format "
              + value[0]
              + ", which a later Holdup wrote; this one reads format "
              + VERSION);
    }
    return new AvroInput(value, 1);
  }

  static byte[] partKey(byte[] key, int part) {
    return ByteBuffer.allocate(key.length + Integer.BYTES).put(key).putInt(part).array();
  }
}
