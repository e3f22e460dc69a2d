package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.event.Hashes;
import dev.holdup.producer.etw.RecordedType.Form;
import dev.holdup.producer.read.TraceException;
import dev.holdup.wire.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One event of a text export. A reader fills it in, and then adds it to the log. */
final class ExportedEvent {
  String providerGuid = "";
  String providerName = "";
  String taskName = "";
  String opcodeName = "";
  String activityId = "";
  int id = -1;
  int version;
  int task;
  int opcode;
  int processId;
  int threadId;
  long timeNanos = Numbers.NONE;
  long order;

  /** One for each value; empty where the export gives none. */
  final List<String> names = new ArrayList<>();

  final List<String> values = new ArrayList<>();

  /** Reads a number of the event's header. */
  static int number(String what, String text) throws TraceException {
    long value = Numbers.parse(text);
    if (value < -1 || value > 0xFFFF_FFFFL) {
      throw new TraceException("its %s is \"%.40s\", which is not a number".formatted(what, text));
    }
    return (int) value;
  }

  void addValue(String name, String value) {
    if (values.size() < Payload.MAX_FIELDS) {
      names.add(name);
      values.add(value);
    }
  }

  /** Adds it with the values that the export printed. */
  void addTo(EventLog log) throws IOException {
    StringBuilder joined = new StringBuilder();
    for (String value : values) {
      joined.append(value).append('\0');
    }
    addTo(log, Form.TEXT, joined.toString().getBytes(UTF_8));
  }

  void addTo(EventLog log, Form form, byte[] payload) throws IOException {
    if (id < 0 || timeNanos == Numbers.NONE) {
      throw new TraceException("it has no event id or no time");
    }
    long hash = Hashes.combine(Hashes.of(providerGuid), Hashes.of(providerName));
    hash = Hashes.combine(hash, (long) id << 32 | version << 2 | form.ordinal());
    hash = Hashes.combine(hash, (long) task << 32 | opcode);
    hash = Hashes.combine(hash, 31L * taskName.hashCode() + opcodeName.hashCode());
    hash = Hashes.combine(hash, names.hashCode());
    int index = log.typeIndex(hash);
    if (index == EventLog.UNDECLARED) {
      int describedChars =
          providerGuid.length() + providerName.length() + taskName.length() + opcodeName.length();
      index =
          log.declare(
              hash, type(form), describedChars + names.stream().mapToInt(String::length).sum());
    }
    log.add(
        index,
        new EventLog.Origin(timeNanos, order, processId, threadId, activity()),
        payload,
        0,
        payload.length);
  }

  private RecordedType type(Form form) {
    boolean named = form == Form.TEXT && names.stream().anyMatch(name -> !name.isEmpty());
    List<Field> fields =
        named ? names.stream().map(name -> Field.of(name, InType.UTF8STRING)).toList() : List.of();
    // Exports print a TraceLogging event's name in place of its task's.
    String shownTask = Limits.shorten(taskName);
    EventType event =
        new EventType(
            id,
            version,
            task,
            opcode,
            task == 0 ? "" : shownTask,
            Limits.shorten(opcodeName),
            id == 0 && task == 0 ? shownTask : "",
            fields);
    return new RecordedType(
        new ProviderId(providerGuid, Limits.shorten(providerName)), event, form);
  }

  private long activity() {
    for (int i = 0; i < activityId.length(); i++) {
      char digit = activityId.charAt(i);
      if (digit > '0' && digit < '{') {
        return Hashes.of(activityId);
      }
    }
    return 0;
  }
}
