package dev.holdup.producer.jsonl;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A field that means something in at least one event, with every name that it may have. */
enum Field {
  EVENT(Type.TEXT, "event", "event_type"),
  TIMESTAMP(Type.NUMBER, "timestamp"),
  SEQ_NUM(Type.NUMBER, "seq_num"),
  PID(Type.ID, "pid"),
  THREAD(Type.ID, "thread_id"),
  THREAD_NAME(Type.TEXT, "thread_name"),
  TARGET(Type.ID, "target_thread_id"),
  OWNER(Type.ID, "owner_thread_id"),
  NAME(Type.TEXT, "name"),
  KEY(Type.ID, "key", "id"),
  MONITOR(Type.ID, "objmonitor_id", "native_monitor_id", "monitor_id", "lock_id"),
  OBJECT(Type.ID, "object_id"),
  CLASS(Type.TEXT, "class"),
  CLASS_ID(Type.ID, "class_id"),
  LOADER_ID(Type.ID, "classloader_id"),
  METHOD_ID(Type.ID, "method_id"),
  SYMBOL_ID(Type.ID, "symbol_id", "native_symbol_id"),
  STACK(Type.FRAMES, "stack", "frames"),
  STACK_ID(Type.ID, "stack_id"),
  OTHER_STACK_ID(Type.ID, "identical_stack_id", "other_stack_id", "known_stack_id"),
  TIMEOUT(Type.NUMBER, "timeout"),
  STATE(Type.TEXT, "thread_state", "state"),
  RETURN_CODE(Type.TEXT, "return_code", "park_return_code"),
  ENTER_WAIT(Type.TEXT, "wait", "enter_wait", "monitor_enter_wait"),
  FLAGS(Type.FLAGS, "flags", "entered_flags", "monitor_entered_flags"),
  REASON(Type.TEXT, "reason", "safepoint_reason"),
  TEXT(Type.TEXT, "text", "label", "message"),
  VALUE(Type.NUMBER, "value");

  enum Type {
    NUMBER("a number within 2^62"),
    ID("an integer or a string"),
    TEXT("a string"),
    FLAGS("a string, a number or an array of them"),
    FRAMES("an array of frames");

    final String expected;

    Type(String expected) {
      this.expected = expected;
    }
  }

  private static final Map<String, Field> BY_NAME = new HashMap<>();

  static {
    for (Field field : values()) {
      for (String name : field.names.split(" ")) {
        BY_NAME.put(name, field);
      }
    }
  }

  final Type type;
  final String label;
  private final String names;

  Field(Type type, String... names) {
    this.type = type;
    this.label = names[0];
    this.names = String.join(" ", names);
  }

  static @Nullable Field named(String name) {
    return BY_NAME.get(name);
  }

  /** The first of a set of fields. */
  static Field first(long fields) {
    return values()[Long.numberOfTrailingZeros(fields)];
  }

  /** The field's place in a set of fields that is held in a long. */
  long bit() {
    return 1L << ordinal();
  }
}
