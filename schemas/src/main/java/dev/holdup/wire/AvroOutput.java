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
    long zigzag = (value << 1) ^ (value >> 63);
    if (zigzag >>> 7 == 0) {
      bytes[size++] = (byte) zigzag;
    } else {
      longNumber(zigzag);
    }
    return this;
  }

  /** Spreads the groups of seven bits without a loop, whose end the processor would mispredict. */
  private void longNumber(long zigzag) {
    long word = (zigzag & 0x000000000FFFFFFFL) | ((zigzag & 0x00FFFFFFF0000000L) << 4);
    word = (word & 0x00003FFF00003FFFL) | ((word & 0x0FFFC0000FFFC000L) << 2);
    word = (word & 0x007F007F007F007FL) | ((word & 0x3F803F803F803F80L) << 1);
    if (zigzag >>> 56 == 0) {
      int last = (Long.SIZE - 1 - Long.numberOfLeadingZeros(word)) >>> 3;
      Words.set(bytes, size, word | (CONTINUATION_BITS & ((1L << (8 * last)) - 1)));
      size += last + 1;
    } else {
      Words.set(bytes, size, word | CONTINUATION_BITS);
      bytes[size + 8] = (byte) (zigzag >>> 56);
      bytes[size + 9] = 1;
      size += zigzag < 0 ? 10 : 9;
    }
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
