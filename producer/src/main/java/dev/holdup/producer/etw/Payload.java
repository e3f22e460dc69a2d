package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Hashes;
import dev.holdup.producer.etw.Field.Extent;
import dev.holdup.wire.Limits;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;

/** The fields of the current event, located when the first of them is asked for. */
final class Payload {
  static final int MAX_FIELDS = 256;

  /** Bounds the work on arrays of structures, whose counts come from the trace. */
  private static final int MAX_STEPS = 4096;

  private static final int MAX_SHOWN_BINARY_BYTES = 32;

  /** The provider's code page is not recorded; this is the most common one. */
  private static final Charset ANSI = Charset.forName("windows-1252");

  private final Problems problems;
  private final Field[] found = new Field[MAX_FIELDS];
  private final int[] starts = new int[MAX_FIELDS];
  private final int[] ends = new int[MAX_FIELDS];
  private List<Field> layout = List.of();
  private byte[] bytes = new byte[0];
  private int pointerBytes;
  private int at;
  private int size;
  private int steps;
  private boolean located;

  Payload(Problems problems) {
    this.problems = problems;
  }

  void reset(List<Field> layout, byte[] bytes, int from, int pointerBytes) {
    this.layout = layout;
    this.bytes = bytes;
    this.at = from;
    this.pointerBytes = pointerBytes;
    located = false;
  }

  long number(String name, long absent) {
    int index = indexOf(name);
    long value = index < 0 ? Numbers.NONE : number(index);
    return value == Numbers.NONE ? absent : value;
  }

  String text(String name) {
    int index = indexOf(name);
    return index < 0 ? "" : text(index);
  }

  /** The label of an enumerated value. Exports print either the number or the label. */
  String label(String name, List<String> labels) {
    long value = number(name, -1);
    return value >= 0 && value < labels.size() ? labels.get((int) value) : text(name).strip();
  }

  /** Identifies a field's value without making a string of it. */
  long hash(String name) {
    int index = indexOf(name);
    return index < 0
        ? 0
        : Hashes.of(bytes, starts[index], ends[index]) + found[index].type().ordinal();
  }

  /** The fields that {@code shown} accepts, as "name=value name=value". */
  String describe(Predicate<String> shown) {
    locate();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < size && text.length() < Limits.MAX_STRING_CHARS; i++) {
      if (shown.test(found[i].name())) {
        text.append(text.isEmpty() ? "" : " ").append(found[i].name()).append('=').append(text(i));
      }
    }
    return text.toString();
  }

  private int indexOf(String name) {
    locate();
    for (int i = size - 1; i >= 0; i--) {
      if (found[i].name().equals(name)) {
        return i;
      }
    }
    return -1;
  }

  private void locate() {
    if (!located) {
      located = true;
      size = 0;
      steps = 0;
      if (!pass(layout)) {
        problems.count("incompletePayloads", 1);
      }
    }
  }

  private boolean pass(List<Field> fields) {
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      if (!(field.count().isNone() ? passValue(field) : passArray(field))) {
        return false;
      }
    }
    return true;
  }

  /** Nothing reads the elements of an array, so they are only stepped over. */
  private boolean passArray(Field field) {
    long count = extent(field.count());
    if (count < 0 || count > bytes.length - at) {
      return false;
    }
    if (fixedSize(field) > 0) {
      return advance(count * fixedSize(field));
    }
    int sizeBefore = size;
    boolean complete = true;
    for (long i = 0; i < count && complete; i++) {
      complete = passValue(field);
      size = sizeBefore;
    }
    return complete;
  }

  private boolean passValue(Field field) {
    InType type = field.type();
    if (++steps > MAX_STEPS || size == MAX_FIELDS) {
      return false;
    }
    if (type == InType.STRUCT) {
      return pass(field.members());
    }
    int unitBytes = type == InType.UNICODESTRING ? 2 : 1;
    if (type.isString() && field.length().isNone()) {
      return passTerminated(field, unitBytes);
    }
    long length = fixedSize(field);
    if (type == InType.SID) {
      length = at + 2 > bytes.length ? -1 : 8 + 4L * Bytes.u8(bytes, at + 1);
    } else if (length == 0) {
      length = extent(field.length()) * (field.length().isPrefixed() ? 1 : unitBytes);
    }
    int start = at;
    if (!advance(length)) {
      return false;
    }
    keep(field, start, at);
    return true;
  }

  private boolean passTerminated(Field field, int unitBytes) {
    int end = at;
    while (end + unitBytes <= bytes.length && (bytes[end] | bytes[end + unitBytes - 1]) != 0) {
      end += unitBytes;
    }
    if (at == bytes.length) {
      return false;
    }
    keep(field, at, end);
    // Providers often leave the terminator off their last string.
    at = Math.min(end + unitBytes, bytes.length);
    return true;
  }

  private int fixedSize(Field field) {
    return field.type() == InType.POINTER ? pointerBytes : field.type().sizeBytes;
  }

  /** Negative if it cannot be found. */
  private long extent(Extent extent) {
    if (extent.isPrefixed()) {
      return advance(2) ? Bytes.u16(bytes, at - 2) : -1;
    }
    return extent.field().isEmpty() ? extent.fixed() : Math.max(-1, number(extent.field(), -1));
  }

  private boolean advance(long length) {
    if (length < 0 || length > bytes.length - at) {
      return false;
    }
    at += (int) length;
    return true;
  }

  private void keep(Field field, int start, int end) {
    found[size] = field;
    starts[size] = start;
    ends[size++] = end;
  }

  private long number(int index) {
    int start = starts[index];
    return switch (found[index].type()) {
      case INT8 -> bytes[start];
      case UINT8 -> Bytes.u8(bytes, start);
      case INT16 -> (short) Bytes.u16(bytes, start);
      case UINT16 -> Bytes.u16(bytes, start);
      case PORT -> Bytes.u8(bytes, start) << 8 | Bytes.u8(bytes, start + 1);
      case INT32 -> Bytes.i32(bytes, start);
      case UINT32, HEXINT32, BOOLEAN -> Bytes.u32(bytes, start);
      case INT64, UINT64, HEXINT64, FILETIME -> Bytes.i64(bytes, start);
      case POINTER -> pointerBytes == 4 ? Bytes.u32(bytes, start) : Bytes.i64(bytes, start);
      case UTF8STRING -> Numbers.parse(text(index));
      default -> Numbers.NONE;
    };
  }

  private String text(int index) {
    int start = starts[index];
    return switch (found[index].type()) {
      case UNICODESTRING -> string(index, UTF_16LE);
      case ANSISTRING -> string(index, ANSI);
      case UTF8STRING -> string(index, UTF_8);
      case FLOAT -> Float.toString(Float.intBitsToFloat(Bytes.i32(bytes, start)));
      case DOUBLE -> Double.toString(Double.longBitsToDouble(Bytes.i64(bytes, start)));
      case BOOLEAN -> Boolean.toString(number(index) != 0);
      case GUID -> Bytes.guid(bytes, start);
      case HEXINT32, HEXINT64, POINTER -> "0x" + Long.toHexString(number(index));
      case UINT64 -> Long.toUnsignedString(number(index));
      case BINARY, SID, SYSTEMTIME, UNKNOWN ->
          HexFormat.of()
              .formatHex(bytes, start, Math.min(ends[index], start + MAX_SHOWN_BINARY_BYTES));
      default -> found[index].labels().getOrDefault(number(index), Long.toString(number(index)));
    };
  }

  /** A string of fixed length is padded with zeros. */
  private String string(int index, Charset charset) {
    String text = new String(bytes, starts[index], ends[index] - starts[index], charset);
    int zero = text.indexOf(0);
    return Limits.shorten(zero < 0 ? text : text.substring(0, zero));
  }
}
