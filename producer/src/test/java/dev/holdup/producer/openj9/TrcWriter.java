package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes a streamed trace with a nanosecond clock, for the layouts that no real file at hand has.
 */
final class TrcWriter {
  private static final int HEADER_BYTES = 96;
  private static final int RECORD_BYTES = 256;
  private static final int DATA_OFFSET = 72;
  static final long START_MILLIS = 1_700_000_000_000L;

  private final ByteOrder order;
  private final int pointerBytes;
  private final Map<Long, ByteBuffer> open = new LinkedHashMap<>();
  final List<ByteBuffer> records = new ArrayList<>();

  TrcWriter(ByteOrder order, int pointerBytes) {
    this.order = order;
    this.pointerBytes = pointerBytes;
  }

  /** A String is %s, a byte[] is %.*s, a Long has a pointer's size; the rest have their own. */
  TrcWriter hit(long millis, long thread, String id, Object... arguments) {
    String[] parts = id.split("\\.");
    ByteBuffer entry = ByteBuffer.allocate(4096);
    entry.put((byte) 0).putShort((short) (Integer.parseInt(parts[1]) + 257)).order(order);
    entry
        .putInt((int) (millis * 1_000_000))
        .putInt(parts[0].length())
        .put(parts[0].getBytes(UTF_8));
    for (Object argument : arguments) {
      if (argument instanceof String text) {
        entry.put(text.getBytes(UTF_8)).put((byte) 0);
      } else if (argument instanceof byte[] counted) {
        entry.putShort((short) counted.length).put(counted);
      } else if (argument instanceof Double number) {
        entry.putDouble(number);
      } else if (argument instanceof Long pointer && pointerBytes == 8) {
        entry.putLong(pointer);
      } else {
        entry.putInt(((Number) argument).intValue());
      }
    }
    int length = entry.position() + 1;
    entry.put((byte) length);
    if (length > 255) {
      entry.put(new byte[] {0, 0, (byte) (length >> 8), 4});
    }
    long previousHigh = buffer(millis, thread).getLong(0) >>> 32;
    if (previousHigh != ((millis * 1_000_000) >>> 32)) {
      notice(millis, thread, 0, (int) previousHigh);
    }
    return append(millis, thread, entry);
  }

  TrcWriter notice(long millis, long thread, int kind, int value) {
    return append(
        millis,
        thread,
        ByteBuffer.allocate(8)
            .order(order)
            .put(new byte[] {0, (byte) kind, 0})
            .putInt(value)
            .put((byte) 8));
  }

  byte[] toBytes() {
    ByteBuffer file =
        ByteBuffer.allocate(HEADER_BYTES + RECORD_BYTES * (records.size() + open.size()))
            .order(order);
    file.put("UTTH".getBytes(UTF_8))
        .putInt(HEADER_BYTES)
        .putInt(16, RECORD_BYTES)
        .putInt(20, 0x12345678)
        .putInt(24, 48);
    file.putLong(48 + 24, START_MILLIS)
        .putInt(48 + 32, 1)
        .putInt(48 + 40, pointerBytes)
        .position(HEADER_BYTES);
    Stream.concat(records.stream(), open.values().stream())
        .forEach(record -> file.put(record.duplicate().clear()));
    return file.array();
  }

  private TrcWriter append(long millis, long thread, ByteBuffer entry) {
    for (entry.flip(); entry.hasRemaining(); ) {
      if (!buffer(millis, thread).hasRemaining()) {
        records.add(open.remove(thread));
      }
      buffer(millis, thread).put(entry.get());
    }
    ByteBuffer record = buffer(millis, thread);
    record.putLong(0, millis * 1_000_000).putInt(60, record.position() - 1);
    record.putLong(16, millis * 1_000_000).putLong(24, START_MILLIS + millis);
    return this;
  }

  private ByteBuffer buffer(long millis, long thread) {
    return open.computeIfAbsent(
        thread,
        unused ->
            ByteBuffer.allocate(RECORD_BYTES)
                .order(order)
                .putLong(0, millis * 1_000_000)
                .putLong(8, millis * 1_000_000)
                .putLong(32, thread)
                .putInt(56, DATA_OFFSET)
                .putInt(60, -1)
                .put(64, ("t" + thread).getBytes(UTF_8))
                .position(DATA_OFFSET));
  }
}
