package dev.holdup.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Words;
import java.util.Arrays;

/** A growing buffer of Avro binary. */
public final class AvroOutput {
  static final long CONTINUATION_BITS = 0x8080808080808080L;
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes;
  private int size;

  public AvroOutput() {
    this(128);
  }

  public AvroOutput(int expectedBytes) {
    bytes = new byte[expectedBytes];
  }

  public AvroOutput number(long value) {
    reserve(MAX_VARINT_BYTES);
    size = put(bytes, size, value);
    return this;
  }

  /** About twice as fast as four calls, each of which must wait for the size that the last left. */
  public AvroOutput numbers(long first, long second, long third, long fourth) {
    reserve(4 * MAX_VARINT_BYTES);
    byte[] to = bytes;
    size = put(to, put(to, put(to, put(to, size, first), second), third), fourth);
    return this;
  }

  /** The first {@code count} of these, one after another. */
  public AvroOutput numbers(long[] values, int count) {
    int at = 0;
    for (; at + 4 <= count; at += 4) {
      numbers(values[at], values[at + 1], values[at + 2], values[at + 3]);
    }
    for (; at < count; at++) {
      number(values[at]);
    }
    return this;
  }

  /** Returns the position after the number. */
  private static int put(byte[] to, int at, long value) {
    long zigzag = (value << 1) ^ (value >> 63);
    if (zigzag >>> 7 == 0) {
      to[at] = (byte) zigzag;
      return at + 1;
    }
    return putLong(to, at, zigzag);
  }

  /** Spreads the groups of seven bits without a loop, whose end the processor would mispredict. */
  private static int putLong(byte[] to, int at, long zigzag) {
    long word = (zigzag & 0x000000000FFFFFFFL) | ((zigzag & 0x00FFFFFFF0000000L) << 4);
    word = (word & 0x00003FFF00003FFFL) | ((word & 0x0FFFC0000FFFC000L) << 2);
    word = (word & 0x007F007F007F007FL) | ((word & 0x3F803F803F803F80L) << 1);
    if (zigzag >>> 56 == 0) {
      int last = (Long.SIZE - 1 - Long.numberOfLeadingZeros(word)) >>> 3;
      Words.set(to, at, word | (CONTINUATION_BITS & ((1L << (8 * last)) - 1)));
      return at + last + 1;
    }
    Words.set(to, at, word | CONTINUATION_BITS);
    to[at + 8] = (byte) (zigzag >>> 56);
    to[at + 9] = 1;
    return at + (zigzag < 0 ? 10 : 9);
  }

  public AvroOutput string(String value) {
    return bytes(value.getBytes(UTF_8));
  }

  public AvroOutput bytes(byte[] value) {
    return number(value.length).raw(value);
  }

  public AvroOutput raw(byte[] value) {
    return raw(value, 0, value.length);
  }

  AvroOutput raw(byte[] value, int from, int length) {
    reserve(length);
    System.arraycopy(value, from, bytes, size, length);
    size += length;
    return this;
  }

  /** Writes an array whose items are already encoded. */
  public AvroOutput array(int count, AvroOutput items) {
    if (count > 0) {
      number(count).raw(items.bytes, 0, items.size);
    }
    return number(0);
  }

  /** Writes one block of an array with its size in bytes, so that a reader can skip it. */
  public AvroOutput sizedBlock(int count, AvroOutput items) {
    return number(-count).number(items.size).raw(items.bytes, 0, items.size);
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
      grow(more);
    }
  }

  private void grow(int more) {
    bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length * 2));
  }
}
