package dev.holdup.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing buffer of Avro binary. */
public final class AvroOutput {
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes = new byte[128];
  private int size;

  public AvroOutput number(long value) {
    reserve(MAX_VARINT_BYTES);
    byte[] buffer = bytes;
    int at = size;
    long rest = (value << 1) ^ (value >> 63);
    while ((rest & ~0x7FL) != 0) {
      buffer[at++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    buffer[at] = (byte) rest;
    size = at + 1;
    return this;
  }

  public AvroOutput string(String value) {
    return bytes(value.getBytes(UTF_8));
  }

  public AvroOutput bytes(byte[] value) {
    return number(value.length).raw(value);
  }

  public AvroOutput raw(byte[] value) {
    return raw(value, value.length);
  }

  private AvroOutput raw(byte[] value, int length) {
    reserve(length);
    System.arraycopy(value, 0, bytes, size, length);
    size += length;
    return this;
  }

  /** Writes an array whose items are already encoded. */
  public AvroOutput array(int count, AvroOutput items) {
    if (count > 0) {
      number(count).raw(items.bytes, items.size);
    }
    return number(0);
  }

  /** Writes one block of an array with its size in bytes, so that a reader can skip it. */
  public AvroOutput sizedBlock(int count, AvroOutput items) {
    return number(-count).number(items.size).raw(items.bytes, items.size);
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length * 2));
    }
  }
}
