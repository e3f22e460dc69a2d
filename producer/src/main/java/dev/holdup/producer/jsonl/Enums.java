package dev.holdup.producer.jsonl;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.Outcome;
import dev.holdup.producer.read.TraceSink;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * The vocabulary's enums: by name, with or without the prefix, or by number. An unknown value is
 * reported, and its event is kept, since dropping it would break a pair.
 */
final class Enums {
  private static final Map<String, Outcome> RETURN_CODES =
      spellings(
          "park_",
          List.of(
              Outcome.PARK_NORMAL,
              Outcome.PARK_TIMEDOUT,
              Outcome.PARK_IMMEDIATE_FAST,
              Outcome.PARK_INTERRUPTED_FAST,
              Outcome.PARK_NO_WAIT_TIME,
              Outcome.PARK_INTERRUPTED_SLOW,
              Outcome.PARK_LOCKED,
              Outcome.PARK_IMMEDIATE_SLOW,
              Outcome.UNKNOWN));
  private static final Map<String, EnterReason> ENTER_WAITS =
      spellings("enter_", List.of(EnterReason.values()));

  private enum SafepointReason {
    PERIODIC,
    FOR_VM_OP
  }

  /** In the order of their values, which are a bit set. */
  private enum EnteredFlags {
    FLAGS_NONE,
    QUEUED,
    PARKED,
    QUEUED_PARKED
  }

  private static final Map<String, SafepointReason> SAFEPOINT_REASONS =
      spellings("safepoint_", List.of(SafepointReason.values()));
  private static final Map<String, EnteredFlags> FLAGS =
      spellings("entered_", List.of(EnteredFlags.values()));
  private static final List<Outcome> ENTERED =
      List.of(
          Outcome.ENTERED_SPINNING,
          Outcome.ENTERED_QUEUED,
          Outcome.ENTERED_PARKED,
          Outcome.ENTERED_QUEUED_PARKED);

  private final TraceSink sink;

  Enums(TraceSink sink) {
    this.sink = sink;
  }

  Outcome returnCode(Line line) {
    return find(
        RETURN_CODES, line, Field.RETURN_CODE, line.text(Field.RETURN_CODE), Outcome.UNKNOWN);
  }

  EnterReason enterWait(Line line) {
    return line.has(Field.ENTER_WAIT)
        ? find(
            ENTER_WAITS, line, Field.ENTER_WAIT, line.text(Field.ENTER_WAIT), EnterReason.NO_WAIT)
        : ENTER_WAITS.getOrDefault(line.text(Field.REASON), EnterReason.NO_WAIT);
  }

  Outcome enteredFlags(Line line) {
    if (!line.has(Field.FLAGS)) {
      return Outcome.UNKNOWN;
    }
    int bits = 0;
    for (String flag : StringUtils.split(line.text(Field.FLAGS), "|,+ ")) {
      if (!flag.equals("none")) {
        bits |= find(FLAGS, line, Field.FLAGS, flag, EnteredFlags.FLAGS_NONE).ordinal();
      }
    }
    return ENTERED.get(bits);
  }

  /** A tracer may also give a reason of its own, such as the operation's name. */
  static String safepointReason(Line line) {
    SafepointReason reason = SAFEPOINT_REASONS.get(line.text(Field.REASON));
    if (reason == null) {
      return line.text(Field.REASON);
    }
    return reason == SafepointReason.PERIODIC ? "safepoint_periodic" : "safepoint_for_vm_op";
  }

  private <E> E find(Map<String, E> values, Line line, Field field, String spelling, E absent) {
    E value = spelling.isEmpty() ? absent : values.get(spelling.toLowerCase(Locale.ROOT));
    if (value == null) {
      sink.damage(
          "line %d: unknown %s \"%s\"; the event counts without it"
              .formatted(line.lineNumber(), field.label, StringUtils.abbreviate(spelling, 60)));
      return absent;
    }
    return value;
  }

  private static <E extends Enum<E>> Map<String, E> spellings(String prefix, List<E> numbered) {
    Map<String, E> values = new HashMap<>();
    for (E value : numbered) {
      String name = value.name().toLowerCase(Locale.ROOT).replaceFirst("^" + prefix, "");
      values.put(name, value);
      values.put(prefix + name, value);
      values.put(Integer.toString(numbered.indexOf(value)), value);
    }
    return values;
  }
}
