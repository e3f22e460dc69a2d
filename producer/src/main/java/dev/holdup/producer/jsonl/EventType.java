package dev.holdup.producer.jsonl;

import static dev.holdup.producer.jsonl.Field.CLASS;
import static dev.holdup.producer.jsonl.Field.CLASS_ID;
import static dev.holdup.producer.jsonl.Field.ENTER_WAIT;
import static dev.holdup.producer.jsonl.Field.FLAGS;
import static dev.holdup.producer.jsonl.Field.KEY;
import static dev.holdup.producer.jsonl.Field.LOADER_ID;
import static dev.holdup.producer.jsonl.Field.METHOD_ID;
import static dev.holdup.producer.jsonl.Field.MONITOR;
import static dev.holdup.producer.jsonl.Field.NAME;
import static dev.holdup.producer.jsonl.Field.OBJECT;
import static dev.holdup.producer.jsonl.Field.OTHER_STACK_ID;
import static dev.holdup.producer.jsonl.Field.OWNER;
import static dev.holdup.producer.jsonl.Field.RETURN_CODE;
import static dev.holdup.producer.jsonl.Field.STACK;
import static dev.holdup.producer.jsonl.Field.STACK_ID;
import static dev.holdup.producer.jsonl.Field.SYMBOL_ID;
import static dev.holdup.producer.jsonl.Field.TARGET;
import static dev.holdup.producer.jsonl.Field.THREAD;
import static dev.holdup.producer.jsonl.Field.TIMEOUT;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The vocabulary. Each event has the fields that it needs, then those that must be well-formed if
 * they are there. Any other field may hold anything.
 */
enum EventType {
  // Among lines with one timestamp and no seq_num, these come first and in this order, so that an
  // id is defined before it is used.
  METADATA_RESET(0, 0),
  CLASS_LOADER_UNLOAD(of(LOADER_ID), 0),
  CLASS_METADATA(of(CLASS_ID), of(NAME, CLASS, LOADER_ID)),
  METHOD_METADATA(of(METHOD_ID, NAME), of(CLASS, CLASS_ID)),
  NATIVE_SYMBOL_METADATA(of(SYMBOL_ID, NAME), 0),
  STACK_METADATA(of(STACK_ID, STACK), 0),
  STACK_METADATA_EXTENDED(of(STACK_ID, STACK), 0),
  IDENTICAL_STACKS_METADATA(of(STACK_ID, OTHER_STACK_ID), 0),
  NATIVE_MONITOR_INFO(of(MONITOR), of(NAME)),
  THREAD_START(of(THREAD), of(NAME)),
  MONITOR_INFLATE(of(MONITOR), of(CLASS, CLASS_ID)),

  THREAD_NAME_CHANGE(of(THREAD, NAME), 0),
  THREAD_STATE_CHANGE(of(THREAD), 0),
  THREAD_INTERRUPT(of(THREAD), of(TARGET, STACK, STACK_ID)),
  THREAD_EXIT(of(THREAD), 0),
  THREAD_PARK_BEGIN(
      of(THREAD), of(CLASS, CLASS_ID, MONITOR, OBJECT, TIMEOUT, OWNER, STACK, STACK_ID)),
  THREAD_PARK_END(of(THREAD), of(RETURN_CODE)),
  THREAD_UNPARK(of(TARGET), of(STACK, STACK_ID)),
  MONITOR_DEFLATE(of(MONITOR), 0),
  MONITOR_CONTENDED_ENTER(
      of(THREAD), of(MONITOR, CLASS, CLASS_ID, ENTER_WAIT, OWNER, STACK, STACK_ID)),
  MONITOR_CONTENDED_ENTERED(of(THREAD), of(FLAGS)),
  MONITOR_CONTENDED_EXITED(of(THREAD, MONITOR), of(STACK, STACK_ID)),
  MONITOR_DUMMY(0, 0),
  SAFEPOINT_BEGIN(0, 0),
  SAFEPOINT_END(0, 0),
  VM_END(0, 0),
  GROUP(0, 0),
  NATIVE_MONITOR_CONTENDED_LOCK(of(THREAD), of(MONITOR, OWNER, STACK, STACK_ID)),
  NATIVE_MONITOR_CONTENDED_LOCKED(of(THREAD), of(FLAGS)),
  NATIVE_MONITOR_CONTENDED_UNLOCKED(of(THREAD, MONITOR), of(STACK, STACK_ID)),
  NATIVE_MONITOR_DESTROY(of(MONITOR), 0),
  NATIVE_MONITOR_DUMMY(0, 0),
  MARKER(0, of(NAME)),
  BEGIN(of(NAME), of(KEY, STACK, STACK_ID)),
  END(0, of(NAME, KEY));

  private static final Map<String, EventType> BY_NAME = new HashMap<>();

  static {
    for (EventType type : values()) {
      BY_NAME.put(type.label, type);
      BY_NAME.put("event_" + type.label, type);
    }
  }

  final String label = name().toLowerCase(Locale.ROOT);
  final long required;
  final long checked;

  EventType(long required, long optional) {
    this.required = required;
    this.checked = required | optional | of(Field.TIMESTAMP, Field.SEQ_NUM, Field.PID, THREAD);
  }

  static @Nullable EventType named(String name) {
    return BY_NAME.get(name);
  }

  /** Whether it only defines an id, and so needs no timestamp. */
  boolean isDefinition() {
    return compareTo(CLASS_METADATA) >= 0 && compareTo(NATIVE_MONITOR_INFO) <= 0;
  }

  /**
   * Whether it only describes or retires an id. Tracers differ in what they put there, so a line
   * that lacks a required field is useless but not bad.
   */
  boolean isMetadata() {
    return isDefinition() || this == CLASS_LOADER_UNLOAD || this == NATIVE_MONITOR_DESTROY;
  }

  /** Stands in for a missing seq_num. */
  long tieBreak() {
    return compareTo(MONITOR_INFLATE) <= 0 ? Long.MIN_VALUE + ordinal() : 0;
  }

  private static long of(Field... fields) {
    return Stream.of(fields).mapToLong(Field::bit).sum();
  }
}
