package dev.holdup.producer.etw;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * One field of a payload.
 *
 * @param length of a string or of binary data
 * @param count makes the field an array
 * @param members of a structure
 * @param labels what the values of an integer stand for
 */
record Field(
    String name,
    InType type,
    Extent length,
    Extent count,
    List<Field> members,
    Map<Long, String> labels) {
  static final int MAX_STRUCT_DEPTH = 8;

  /** A length or a count: a fixed number, or the value of an earlier field. */
  record Extent(int fixed, String field) {
    static final Extent NONE = new Extent(-1, "");

    /** A u16 in the payload, just before the data. A length of this kind is in bytes. */
    static final Extent PREFIXED = new Extent(-2, "");

    boolean isNone() {
      return fixed == NONE.fixed;
    }

    boolean isPrefixed() {
      return fixed == PREFIXED.fixed;
    }
  }

  static Field of(String name, InType type) {
    return new Field(name, type, Extent.NONE, Extent.NONE, List.of(), Map.of());
  }

  /** Fields written as "Count:UInt32 Depth:UInt32". */
  static List<Field> layout(String fields) {
    return Arrays.stream(fields.split(" "))
        .map(field -> of(field.substring(0, field.indexOf(':')).intern(), InType.named(field)))
        .toList();
  }

  /** This field as a text export holds it. */
  Field asText() {
    return of(name, InType.UTF8STRING);
  }
}
