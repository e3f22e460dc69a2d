package dev.holdup.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Words;
import java.util.Arrays;

/** A cursor over Avro binary. No length or count may claim more than the bytes that remain. */
public class AvroInput {
  final byte[] bytes;
  int position;

  public AvroInput(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  public final int position() {
    return position;
  }

  public final void skipTo(int later) {
    position += withinRemaining((long) later - position);
  }

  public final long number() {
    int at = position;
    if (at < bytes.length && bytes[at] >= 0) {
      position = at + 1;
      long zigzag = bytes[at];
      return (zigzag >>> 1) ^ -(zigzag & 1);
    }
    return longNumber();
  }

  /** Gathers the groups of seven bits without a loop, whose end the processor would mispredict. */
  private long longNumber() {
    long word = position <= bytes.length - Long.BYTES ? Words.get(bytes, position) : -1;
    long stops = ~word & AvroOutput.CONTINUATION_BITS;
    if (stops == 0) {
      return numberByteByByte();
    }
    position += (Long.numberOfTrailingZeros(stops) + 1) >>> 3;
    word &= stops ^ (stops - 1);
    word = (word & 0x007F007F007F007FL) | ((word & 0x7F007F007F007F00L) >>> 1);
    word = (word & 0x00003FFF00003FFFL) | ((word & 0x3FFF00003FFF0000L) >>> 2);
    word = (word & 0x000000000FFFFFFFL) | ((word & 0x0FFFFFFF00000000L) >>> 4);
    return (word >>> 1) ^ -(word & 1);
  }

  private long numberByteByByte() {
    byte[] buffer = bytes;
    int at = position;
    long zigzag = 0;
    for (int shift = 0; at < buffer.length && shift < Long.SIZE; shift += 7) {
      byte next = buffer[at++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        position = at;
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw malformed("a number is cut short or too long");
  }

  public final int integer() {
    long value = number();
    if (value != (int) value) {
      throw malformed(value + " is too large for an int");
    }
    return (int) value;
  }

  /** Items in the next block of an array or map; 0 at its end. */
  public final int block() {
    long count = number();
    if (count < 0) {
      number(); // The block's size in bytes, which only helps to skip it.
      count = -count;
    }
    return withinRemaining(count);
  }

  public final String text() {
    int from = skipBytes();
    return new String(bytes, from, position - from, UTF_8);
  }

  public final byte[] bytes() {
    int from = skipBytes();
    return Arrays.copyOfRange(bytes, from, position);
  }

  public final <E> E symbol(E[] values) {
    long index = number();
    if (index < 0 || index >= values.length) {
      throw malformed("unknown " + values[0].getClass().getSimpleName() + " " + index);
    }
    return values[(int) index];
  }

  /** Moves past a string or bytes, and returns where its content began. */
  final int skipBytes() {
    int length = withinRemaining(number());
    position += length;
    return position - length;
  }

  final void expectEnd() {
    if (position != bytes.length) {
      throw malformed("bytes follow the end of the record");
    }
  }

  final MalformedRecordException malformed(String cause) {
    return new MalformedRecordException(cause + " at byte " + position);
  }

  private int withinRemaining(long count) {
    if (count < 0 || count > bytes.length - position) {
      throw malformed("a length of " + count + " runs past the end");
    }
    return (int) count;
  }
}
