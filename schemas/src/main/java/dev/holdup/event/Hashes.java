package dev.holdup.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/**
 * 64-bit hashes for pair keys, stack ids and source ids. They are stored, so they must never
 * change.
 */
public final class Hashes {

  private Hashes() {}

  public static long of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return of(bytes, 0, bytes.length);
  }

  public static long of(byte[] bytes, int from, int to) {
    long hash = (long) to - from;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      hash = combine(hash, Words.get(bytes, at));
    }
    long tail = 0;
    for (; at < to; at++) {
      tail = tail << 8 | (bytes[at] & 0xFF);
    }
    return combine(hash, tail);
  }

  public static long combine(long hash, long value) {
    long mixed = (hash + 0x632BE59BD9B4E019L) * 0x9E3779B97F4A7C15L;
    mixed = ((mixed ^ (mixed >>> 32)) + value) * 0xD6E8FEB86659FD93L;
    return mixed ^ (mixed >>> 29);
  }

  /** Twelve hexadecimal digits of a hash: an id that people can type. */
  public static String shortId(long hash) {
    return HexFormat.of().toHexDigits(hash, 12);
  }
}
