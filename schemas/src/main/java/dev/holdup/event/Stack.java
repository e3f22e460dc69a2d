package dev.holdup.event;

import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Frames, innermost first, each "package.Class.method" with an optional ":line". Creating one
 * hashes every frame, so readers keep and reuse them.
 */
public final class Stack {
  public static final Stack EMPTY = new Stack(List.of(), 0);

  private final List<String> frames;
  private final long id;
  private @Nullable String idText;

  private Stack(List<String> frames, long id) {
    this.frames = frames;
    this.id = id;
  }

  public static Stack of(List<String> frames) {
    long id = 0;
    for (String frame : frames) {
      id = Hashes.combine(id, Hashes.of(frame));
    }
    return withId(frames, id);
  }

  public static Stack of(String... frames) {
    return of(List.of(frames));
  }

  /** For a decoder that has already hashed the frames as {@link #of(List)} does. */
  public static Stack withId(List<String> frames, long id) {
    return frames.isEmpty() ? EMPTY : new Stack(List.copyOf(frames), id);
  }

  public List<String> frames() {
    return frames;
  }

  public boolean isEmpty() {
    return frames.isEmpty();
  }

  /** A hash of the frames; 0 for the empty stack. */
  public long id() {
    return id;
  }

  /** The id in hexadecimal; "" for the empty stack. */
  public String idText() {
    String text = idText;
    if (text == null) {
      text = isEmpty() ? "" : HexFormat.of().toHexDigits(id);
      idText = text;
    }
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Stack that && id == that.id;
  }

  @Override
  public int hashCode() {
    return (int) id;
  }

  @Override
  public String toString() {
    return frames.toString();
  }
}
