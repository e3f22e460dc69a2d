package dev.holdup.topology.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Task;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The keys of one lane, and the store's other keys. Numbers are big-endian with the sign flipped,
 * so that they sort.
 *
 * <pre>
 * 0 | source id                                           StoredSource
 * 1                                                       StoredCount of dead letters
 * 2 | id length | source id | task | kind | numbers...    a lane's records
 * </pre>
 */
public final class Keys {
  static final byte[] FIRST_SOURCE = {0};

  /** A lane's kinds of record, and the numbers that follow. Ordinals are stored. */
  public enum Kind {
    /** No numbers: StoredLane. */
    HEAD,
    /** Level, node: StoredDigest. */
    DIGEST,
    /** Window, entry: StoredDigest. */
    JOURNAL,
    /** Stack id: StoredStack. */
    STACK,
    /** Hash of the chunk's id: StoredChunk. */
    CHUNK,
    /** Hash of rule and subject, hash of the id: StoredIncident. */
    INCIDENT,
    /** End, process: StoredPause. */
    PAUSE,
    /** Page: HandoffPage. */
    HANDOFFS,
    /** Hash of process and address: StoredObject. */
    OBJECT
  }

  private final byte[] prefix;

  public Keys(String sourceId, Task task) {
    byte[] id = sourceId.getBytes(UTF_8);
    prefix =
        ByteBuffer.allocate(id.length + 3)
            .put((byte) 2)
            .put((byte) id.length)
            .put(id)
            .put((byte) task.ordinal())
            .array();
  }

  public static byte[] deadLetters() {
    return new byte[] {1};
  }

  public static byte[] source(String sourceId) {
    byte[] id = sourceId.getBytes(UTF_8);
    return ByteBuffer.allocate(id.length + 1).put(FIRST_SOURCE).put(id).array();
  }

  /** With fewer numbers than the kind has, the first key of a range. */
  public byte[] of(Kind kind, long... numbers) {
    ByteBuffer key =
        ByteBuffer.allocate(prefix.length + 1 + numbers.length * Long.BYTES)
            .put(prefix)
            .put((byte) kind.ordinal());
    for (long number : numbers) {
      key.putLong(number ^ Long.MIN_VALUE);
    }
    return key.array();
  }

  byte[] digest(Level level, long node) {
    return of(Kind.DIGEST, level.ordinal(), node);
  }

  public byte[] lanePrefix() {
    return prefix.clone();
  }

  /**
   * A key that sorts after every key that starts with {@code start}, and before all others that
   * follow.
   */
  public static byte[] lastWith(byte[] start) {
    byte[] last = Arrays.copyOf(start, start.length + 2 * Long.BYTES + Integer.BYTES + 2);
    Arrays.fill(last, start.length, last.length, (byte) 0xFF);
    return last;
  }
}
