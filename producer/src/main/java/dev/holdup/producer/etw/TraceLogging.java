package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.etw.Field.Extent;
import dev.holdup.wire.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The description that a TraceLogging event carries with it. Reading past its end gives zeros, so a
 * damaged one yields fewer or unknown fields.
 *
 * <pre>
 * traits: u16 size, provider name
 * schema: u16 size, tags, event name, then per field: name, in type, [out type, [tags]], [u16 count]
 * </pre>
 */
final class TraceLogging {
  private static final int CHAINED = 0x80;
  private static final int ARRAY_FIXED = 0x20;
  private static final int ARRAY_COUNTED = 0x40;
  private static final int CUSTOM = ARRAY_FIXED | ARRAY_COUNTED;
  private static final int OUT_TYPE_UTF8 = 35;

  /** By code. Code 14 and those from 22 on have a u16 length before their data. */
  private static final List<InType> TYPES =
      Stream.of(
              ("Unknown UnicodeString AnsiString Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64"
                      + " Float Double Boolean Binary GUID Pointer FILETIME SYSTEMTIME SID HexInt32"
                      + " HexInt64 UnicodeString AnsiString Struct Binary")
                  .split(" "))
          .map(InType::named)
          .toList();

  private final byte[] bytes;
  private final int end;
  private int at;
  private int fieldCount;

  TraceLogging(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.at = Math.min(from + 2, to);
    this.end = to;
  }

  String providerName() {
    return string();
  }

  /** Call it before {@link #fields}. */
  String eventName() {
    passTags();
    return string();
  }

  List<Field> fields() {
    return fields(Payload.MAX_FIELDS, 0);
  }

  private List<Field> fields(int count, int depth) {
    List<Field> fields = new ArrayList<>();
    while (fields.size() < count && at < end && fieldCount++ < Payload.MAX_FIELDS) {
      fields.add(field(depth));
    }
    return fields;
  }

  private Field field(int depth) {
    String name = string();
    int inType = u8();
    int outType = (inType & CHAINED) == 0 ? 0 : u8();
    if ((outType & CHAINED) != 0) {
      passTags();
    }
    outType &= ~CHAINED;
    int shape = inType & CUSTOM;
    Extent count = shape == ARRAY_COUNTED ? Extent.PREFIXED : Extent.NONE;
    if (shape == ARRAY_FIXED) {
      count = new Extent(u16(), "");
    } else if (shape == CUSTOM) {
      // A serialiser's own schema follows, and the value is a run of bytes.
      int schemaBytes = u16();
      at = Math.min(end, at + schemaBytes);
      return new Field(name, InType.BINARY, Extent.PREFIXED, count, List.of(), Map.of());
    }
    int code = inType & 0x1F;
    InType type = code < TYPES.size() ? TYPES.get(code) : InType.UNKNOWN;
    if (type == InType.STRUCT) {
      // The out type of a structure is the number of its members.
      return depth == Field.MAX_STRUCT_DEPTH
          ? Field.of(name, InType.UNKNOWN)
          : new Field(name, type, Extent.NONE, count, fields(outType, depth + 1), Map.of());
    }
    boolean prefixed = type != InType.UNKNOWN && (code == 14 || code >= 22);
    boolean utf8 = type == InType.ANSISTRING && outType == OUT_TYPE_UTF8;
    return new Field(
        name,
        utf8 ? InType.UTF8STRING : type,
        prefixed ? Extent.PREFIXED : Extent.NONE,
        count,
        List.of(),
        Map.of());
  }

  private void passTags() {
    int tag;
    do {
      tag = u8();
    } while ((tag & CHAINED) != 0);
  }

  private String string() {
    int start = at;
    while (at < end && bytes[at] != 0) {
      at++;
    }
    String text = new String(bytes, start, at - start, UTF_8);
    at = Math.min(end, at + 1);
    return Limits.shorten(text);
  }

  private int u16() {
    return u8() | u8() << 8;
  }

  private int u8() {
    return at < end ? Bytes.u8(bytes, at++) : 0;
  }
}
