package dev.holdup.producer.etw;

import java.util.List;
import java.util.regex.Pattern;

/**
 * What a manifest, or the trace itself, says about one kind of event. Unknown names are empty.
 *
 * @param symbol the manifest's symbol, or the name of a TraceLogging event
 */
record EventType(
    int id,
    int version,
    int task,
    int opcode,
    String taskName,
    String opcodeName,
    String symbol,
    List<Field> fields) {
  static final int OPCODE_START = 1;
  static final int OPCODE_STOP = 2;

  private static final Pattern VERSION_SUFFIX = Pattern.compile("_V\\d{1,3}$");

  /** Providers number their own opcodes from 10 to 239. */
  boolean hasOwnOpcode() {
    return opcode >= 10 && opcode <= 239;
  }

  /** The symbol that all versions of the event share. */
  String plainSymbol() {
    return VERSION_SUFFIX.matcher(symbol).replaceFirst("");
  }

  /** The most telling name that is known. */
  String name() {
    if (hasOwnOpcode() && !opcodeName.isEmpty()) {
      return opcodeName;
    }
    return !symbol.isEmpty() ? plainSymbol() : !taskName.isEmpty() ? taskName : "event " + id;
  }

  /** {@link #name}, after the task's if it is that of an opcode, since tasks share opcodes. */
  String qualifiedName() {
    return !taskName.isEmpty() && name().equals(opcodeName) ? taskName + "/" + opcodeName : name();
  }
}
