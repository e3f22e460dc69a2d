package dev.holdup.producer.etw;

import dev.holdup.producer.read.TraceException;

/** The plain LZ77 "Xpress" compression of Microsoft's MS-XCA, without Huffman coding. */
final class Xpress {
  private final byte[] in;
  private final int inEnd;
  private int at;

  /** Two long matches share one byte of length. This is its unused half, or -1. */
  private int spareHalfByte = -1;

  private Xpress(byte[] in, int inEnd) {
    this.in = in;
    this.inEnd = inEnd;
  }

  /** Fills exactly the first {@code outBytes} of {@code out}. */
  static void expand(byte[] in, int inBytes, byte[] out, int outBytes) throws TraceException {
    new Xpress(in, inBytes).expandTo(out, outBytes);
  }

  private void expandTo(byte[] out, int outEnd) throws TraceException {
    int written = 0;
    while (written < outEnd) {
      int flags = Bytes.i32(in, take(4));
      for (int left = Integer.SIZE; left > 0 && written < outEnd; left--, flags <<= 1) {
        if (flags >= 0) {
          out[written++] = in[take(1)];
          continue;
        }
        int match = Bytes.u16(in, take(2));
        int distance = (match >> 3) + 1;
        long length = length(match & 7);
        if (distance > written || length > outEnd - written) {
          throw new TraceException("its compressed data refers to bytes outside the buffer");
        }
        // A match may overlap its own output, so each copy takes only what is already there.
        int from = written - distance;
        for (int end = written + (int) length; written < end; ) {
          int step = Math.min(written - from, end - written);
          System.arraycopy(out, from, out, written, step);
          written += step;
        }
      }
    }
  }

  private long length(int threeBits) throws TraceException {
    if (threeBits < 7) {
      return threeBits + 3L;
    }
    int halfByte = spareHalfByte;
    spareHalfByte = -1;
    if (halfByte < 0) {
      int both = Bytes.u8(in, take(1));
      halfByte = both & 15;
      spareHalfByte = both >> 4;
    }
    if (halfByte < 15) {
      return halfByte + 10L;
    }
    int oneByte = Bytes.u8(in, take(1));
    if (oneByte < 255) {
      return oneByte + 25L;
    }
    int twoBytes = Bytes.u16(in, take(2));
    return (twoBytes != 0 ? twoBytes : Bytes.u32(in, take(4))) + 3;
  }

  /** Returns where the next {@code count} bytes are. */
  private int take(int count) throws TraceException {
    if (count > inEnd - at) {
      throw new TraceException("its compressed data ends early");
    }
    at += count;
    return at - count;
  }
}
