package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A tracepoint's printf-style text, which also says how its arguments are laid out. */
final class Template {
  private static final Pattern CONVERSION =
      Pattern.compile(
          "%([-+ #0]{0,5})(\\d{0,2})(?:\\.(\\*|\\d{1,2}))?(h|ll|l|L|z|P)?([diuxXopJcsfeEgG%])");

  /**
   * Literal text, then one argument.
   *
   * @param precision -1 if none is given
   */
  private record Part(
      String literal,
      char conversion,
      String size,
      String flags,
      int width,
      int precision,
      boolean counted) {}

  private final List<Part> parts = new ArrayList<>();
  private final String ending;

  Template(String template) {
    Matcher found = CONVERSION.matcher(template);
    StringBuilder literal = new StringBuilder();
    int at = 0;
    while (found.find()) {
      literal.append(template, at, found.start());
      at = found.end();
      char conversion = found.group(5).charAt(0);
      if (conversion == '%') {
        literal.append('%');
        continue;
      }
      // As traceformat does, so that both forms of a trace read the same.
      if ("xXpJ".indexOf(conversion) >= 0
          && !literal.toString().toLowerCase(Locale.ROOT).endsWith("0x")) {
        literal.append("0x");
      }
      String precision = requireNonNullElse(found.group(3), "-1");
      parts.add(
          new Part(
              literal.toString(),
              conversion,
              conversion == 'p' || conversion == 'J' ? "P" : requireNonNullElse(found.group(4), ""),
              found.group(1),
              found.group(2).isEmpty() ? 0 : Integer.parseInt(found.group(2)),
              precision.equals("*") ? -1 : Integer.parseInt(precision),
              precision.equals("*")));
      literal.setLength(0);
    }
    ending = literal.append(template, at, template.length()).toString();
  }

  /**
   * Formats the arguments between the buffer's position and its limit. Missing ones show as ???.
   */
  String format(ByteBuffer arguments, int pointerBytes, StringBuilder text) {
    if (parts.isEmpty()) {
      return ending;
    }
    text.setLength(0);
    for (Part part : parts) {
      text.append(part.literal());
      int start = text.length();
      if (arguments.remaining() < minimumBytes(part, pointerBytes)) {
        arguments.position(arguments.limit());
        text.append("???");
      } else {
        appendValue(part, arguments, pointerBytes, text);
        pad(part, text, start);
      }
    }
    return text.append(ending).toString();
  }

  private static int minimumBytes(Part part, int pointerBytes) {
    return switch (part.conversion()) {
      case 's' -> part.counted() ? Short.BYTES : 1;
      case 'c' -> 1;
      case 'f', 'e', 'E', 'g', 'G' -> Double.BYTES;
      default ->
          part.size().isEmpty()
              ? Integer.BYTES
              : switch (part.size().charAt(0)) {
                case 'h' -> Short.BYTES;
                case 'z', 'P' -> pointerBytes;
                default -> Long.BYTES;
              };
    };
  }

  private static void appendValue(Part part, ByteBuffer in, int pointerBytes, StringBuilder text) {
    switch (part.conversion()) {
      case 's' -> text.append(part.counted() ? countedString(in) : terminatedString(in));
      case 'c' -> text.appendCodePoint(in.get() & 0xFF);
      case 'f', 'e', 'E', 'g', 'G' -> {
        String pattern = "%." + (part.precision() < 0 ? 6 : part.precision()) + part.conversion();
        text.append(String.format(Locale.ROOT, pattern, in.getDouble()));
      }
      default -> appendInteger(part, in, minimumBytes(part, pointerBytes), text);
    }
  }

  private static void appendInteger(Part part, ByteBuffer in, int bytes, StringBuilder text) {
    long signed =
        bytes == Long.BYTES ? in.getLong() : bytes == Integer.BYTES ? in.getInt() : in.getShort();
    long unsigned = signed & (-1L >>> (Long.SIZE - Byte.SIZE * bytes));
    int start = text.length();
    switch (part.conversion()) {
      case 'd', 'i' -> text.append(signed);
      case 'u' -> text.append(Long.toUnsignedString(unsigned));
      case 'o' -> text.append(Long.toOctalString(unsigned));
      case 'X' -> text.append(Long.toHexString(unsigned).toUpperCase(Locale.ROOT));
      default -> text.append(Long.toHexString(unsigned));
    }
    int firstDigit = text.charAt(start) == '-' ? start + 1 : start;
    boolean zeroFilled = part.flags().indexOf('0') >= 0 && part.flags().indexOf('-') < 0;
    int digits = Math.max(part.precision(), zeroFilled ? part.width() - (firstDigit - start) : 0);
    while (text.length() - firstDigit < digits) {
      text.insert(firstDigit, '0');
    }
  }

  private static void pad(Part part, StringBuilder text, int start) {
    while (text.length() - start < part.width()) {
      text.insert(part.flags().indexOf('-') >= 0 ? text.length() : start, ' ');
    }
  }

  private static String countedString(ByteBuffer in) {
    int length = Short.toUnsignedInt(in.getShort());
    return take(in, Math.min(length, in.remaining()), 0);
  }

  static String terminatedString(ByteBuffer in) {
    int end = in.position();
    while (end < in.limit() && in.get(end) != 0) {
      end++;
    }
    return take(in, end - in.position(), end < in.limit() ? 1 : 0);
  }

  private static String take(ByteBuffer in, int length, int skip) {
    String text = new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8);
    in.position(in.position() + length + skip);
    return text;
  }
}
