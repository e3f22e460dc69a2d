package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.ReadOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Writes a binary log with a clock of 10 MHz. Times are milliseconds from its start. */
final class EtlFile {
  static final String DOT_NET = "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4";
  static final String SPIDER_MONKEY = "2c378ec2-8a64-4b48-9a41-3ca4506d06c5";
  static final String SHOP = "11111111-2222-3333-4444-555555555555";
  static final int BUFFER_BYTES = 8192;
  static final long START_FILETIME = 133_000_000_000_000_000L;
  static final long MILLIS = 1_000_000;

  private final List<ByteBuffer> buffers = new ArrayList<>();
  private final ByteBuffer header;
  private ByteBuffer buffer;
  private ByteBuffer last;
  private String provider;
  private int processId = 40;
  private int threadId = 1;
  private long activity;
  private int recordType = 0x13;

  EtlFile(String provider) {
    this.provider = provider;
    nextBuffer(0);
    header = record(0x20 + 0x120);
    header.putInt(0, 0xC0020002).putShort(4, (short) header.limit()).putInt(0x20, BUFFER_BYTES);
    header.putLong(0x120, 10_000_000).putLong(0x128, START_FILETIME).putInt(0x130, 1);
  }

  EtlFile nextBuffer(int flags) {
    buffer = littleEndian(BUFFER_BYTES).putInt(0, BUFFER_BYTES).putShort(0x34, (short) flags);
    buffer.putInt(0x30, 0x48).position(0x48);
    buffers.add(buffer);
    return this;
  }

  /** The header record, whose payload starts at 0x20. */
  ByteBuffer header() {
    return header;
  }

  EtlFile provider(String guid) {
    provider = guid;
    return this;
  }

  EtlFile process(int id) {
    processId = id;
    return this;
  }

  EtlFile thread(int id) {
    threadId = id;
    return this;
  }

  EtlFile activity(long id) {
    activity = id;
    return this;
  }

  EtlFile from32BitProcess() {
    recordType = 0x12;
    return this;
  }

  /** An event of version 1. */
  EtlFile event(long millis, int id, Object... fields) {
    byte[] payload = pack(fields);
    last = record(0x50 + payload.length);
    last.putShort(0, (short) last.limit()).put(2, (byte) recordType).put(3, (byte) 0xC0);
    last.putInt(8, threadId).putInt(12, processId).putLong(0x10, millis * 10_000);
    UUID guid = UUID.fromString(provider);
    long high = guid.getMostSignificantBits();
    last.putInt(0x18, (int) (high >> 32))
        .putShort(0x1C, (short) (high >> 16))
        .putShort(0x1E, (short) high);
    last.putLong(0x20, Long.reverseBytes(guid.getLeastSignificantBits()));
    last.putShort(0x28, (short) id).putLong(0x48, activity).put(0x50, payload);
    return version(1);
  }

  EtlFile version(int version) {
    last.put(0x2A, (byte) version);
    return this;
  }

  EtlFile opcode(int task, int opcode) {
    last.put(0x2D, (byte) opcode).putShort(0x2E, (short) task);
    return this;
  }

  EtlFile traceLogging(long millis, String name, int opcode, byte[] schema, Object... fields) {
    event(
        millis,
        0,
        item(12, 1, pack("Shop.Web")),
        item(11, 0, pack((byte) 0, name, schema)),
        pack(fields));
    last.put(4, (byte) 1).put(0x2B, (byte) 11);
    return opcode(0, opcode);
  }

  byte[] bytes() {
    return pack(buffers.stream().map(ByteBuffer::array).toArray());
  }

  CollectingSink read() throws IOException {
    return read(ReadOptions.NONE);
  }

  CollectingSink read(ReadOptions options) throws IOException {
    return CollectingSink.read(new EtwFormat(), bytes(), options);
  }

  static byte[] wide(String text) {
    return (text + "\0").getBytes(UTF_16LE);
  }

  /** Each value in the size of its Java type; a string as 8-bit text with a terminator. */
  static byte[] pack(Object... values) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Object value : values) {
      if (value instanceof byte[] bytes) {
        out.writeBytes(bytes);
      } else if (value instanceof String text) {
        out.writeBytes((text + "\0").getBytes(UTF_8));
      } else {
        int size =
            value instanceof Long
                ? 8
                : value instanceof Integer ? 4 : value instanceof Short ? 2 : 1;
        out.write(littleEndian(8).putLong(((Number) value).longValue()).array(), 0, size);
      }
    }
    return out.toByteArray();
  }

  private static byte[] item(int type, int link, byte[] content) {
    int dataBytes = 2 + content.length;
    int size = (8 + dataBytes + 7) & ~7;
    return Arrays.copyOf(
        pack(
            (short) size,
            (short) type,
            (short) link,
            (short) dataBytes,
            (short) dataBytes,
            content),
        size);
  }

  private ByteBuffer record(int size) {
    if (buffer.remaining() < size) {
      nextBuffer(0);
    }
    ByteBuffer record = buffer.slice(buffer.position(), size).order(ByteOrder.LITTLE_ENDIAN);
    buffer.position((buffer.position() + size + 7) & ~7).putInt(0x30, buffer.position());
    return record;
  }

  private static ByteBuffer littleEndian(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
