package dev.holdup.producer.openj9;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.read.TraceException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one {@code .tdf} or {@code .dat} file, telling them apart by the latter's version line. */
final class CatalogParser {
  /** Some thirty times the catalogue of a whole JDK. */
  private static final int MAX_BYTES = 32 << 20;

  private static final int MAX_LINE_CHARS = 8192;
  private static final Pattern VERSION = Pattern.compile("\\d\\.\\d");
  private static final Pattern DAT_LINE =
      Pattern.compile("([^ .]+)(?:\\.(\\d{1,5}))? (\\d{1,2}) \\S+ \\S+ \\S+ (\\S+) \".{0,2}(.*)\"");
  private static final Pattern TDF_STATEMENT = Pattern.compile("([\\w-]+)=(\\S+)");
  private static final Pattern TDF_TEMPLATE = Pattern.compile("(?i)\\stemplate=\"(.*)\"");
  private static final Pattern TDF_POINT_TYPE =
      Pattern.compile("Trace(Event|Exception|Mem|MemException|(Debug|Perf)(-Exception)?)");

  private final Catalog catalog;
  private String component = "";
  private int nextNumber;
  private int lineNumber;
  private boolean anyTracepoint;

  CatalogParser(Catalog catalog) {
    this.catalog = catalog;
  }

  void parse(InputStream utf8) throws IOException {
    byte[] content = utf8.readNBytes(MAX_BYTES + 1);
    if (content.length > MAX_BYTES) {
      throw new TraceException("larger than 32 MiB");
    }
    boolean isDat = false;
    for (Iterator<String> lines = new String(content, UTF_8).lines().iterator();
        lines.hasNext(); ) {
      String line = lines.next().stripTrailing();
      lineNumber++;
      if (line.length() > MAX_LINE_CHARS) {
        throw fault("longer than " + MAX_LINE_CHARS + " characters; were its line breaks lost?");
      } else if (component.isEmpty() && VERSION.matcher(line).matches()) {
        isDat = true;
      } else if (!isDat) {
        readTdfLine(line);
      } else if (!line.isEmpty()) {
        readDatLine(line);
      }
    }
    if (!anyTracepoint) {
      throw new TraceException("declares no tracepoint; expected an OpenJ9 .tdf or .dat file");
    }
  }

  private void readDatLine(String line) throws TraceException {
    Matcher fields = DAT_LINE.matcher(line);
    if (!fields.matches()) {
      throw fault("expected: component.N type overhead level explicit symbol \"template\"");
    }
    if (!fields.group(1).equals(component)) {
      startComponent(fields.group(1));
    }
    // Version 5.0 numbers by position.
    if (fields.group(2) != null) {
      nextNumber = Integer.parseInt(fields.group(2));
    }
    declare(fields.group(4), PointType.ofCode(Integer.parseInt(fields.group(3))), fields.group(5));
  }

  /** As for OpenJ9's own tool, comments, indented lines and unknown statements take no id. */
  private void readTdfLine(String line) throws TraceException {
    Matcher statement = TDF_STATEMENT.matcher(line);
    if (!statement.lookingAt()) {
      return;
    }
    String keyword = statement.group(1);
    if (keyword.equalsIgnoreCase("Executable")) {
      startComponent(statement.group(2));
    } else if (keyword.regionMatches(true, 0, "Trace", 0, 5)) {
      if (component.isEmpty()) {
        throw fault("a tracepoint comes before Executable=");
      }
      PointType type = tdfType(keyword);
      Matcher template = TDF_TEMPLATE.matcher(line);
      String text = template.find() ? template.group(1) : "";
      declare(
          statement.group(2),
          type,
          type == PointType.ASSERTION ? Declaration.ASSERTION_TEMPLATE : text);
    }
  }

  private PointType tdfType(String keyword) throws TraceException {
    return switch (keyword) {
      case "TraceEntry", "TraceEntry-Exception" -> PointType.ENTRY;
      case "TraceExit" -> PointType.EXIT;
      case "TraceExit-Exception" -> PointType.EXCEPTIONAL_EXIT;
      case "TraceAssert" -> PointType.ASSERTION;
      default -> {
        // Skipping it would shift the ids of all that follow.
        if (!TDF_POINT_TYPE.matcher(keyword).matches()) {
          throw fault("unknown tracepoint type " + keyword);
        }
        yield PointType.EVENT;
      }
    };
  }

  private void startComponent(String name) {
    component = name;
    nextNumber = 0;
  }

  private void declare(String symbol, PointType type, String template) {
    catalog.declare(component, nextNumber++, new Declaration(symbol, type, template));
    anyTracepoint = true;
  }

  private TraceException fault(String cause) {
    return new TraceException("line " + lineNumber + ": " + cause);
  }
}
