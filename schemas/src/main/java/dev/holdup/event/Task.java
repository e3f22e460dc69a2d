package dev.holdup.event;

import dev.holdup.avro.SpanKind;

/**
 * A family of events with an input topic of its own. Order holds within a task, never between two.
 */
public enum Task {
  EXECUTION,
  ALLOCATION,
  GC,
  COMPILER,
  MONITOR,
  THREAD,
  WORKQUEUE,
  MARKERS;

  /** Parks travel with monitors because one deadlock, or one thread's history, can involve both. */
  public static Task of(SpanKind kind) {
    return switch (kind) {
      case CALL -> EXECUTION;
      case MONITOR_ENTER, MONITOR_WAIT, PARK, NATIVE_LOCK, PINNED -> MONITOR;
      case GC_CYCLE, GC_PAUSE, GC_PHASE, GC_STALL, SAFEPOINT -> GC;
      case COMPILATION, COMPILER_PHASE, CODE_SWEEP -> COMPILER;
      case WORK_DELAY, WORK_RUN -> WORKQUEUE;
    };
  }
}
