package dev.holdup.event;

import dev.holdup.avro.AllocationChange;
import dev.holdup.avro.CodeCacheState;
import dev.holdup.avro.CompilationResult;
import dev.holdup.avro.EnterReason;
import dev.holdup.avro.ExecutorKind;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.InliningDecision;
import dev.holdup.avro.Look;
import dev.holdup.avro.MarkerType;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SeenState;
import dev.holdup.avro.SpanKind;
import dev.holdup.avro.ThreadChangeType;

/**
 * One event, with its table references resolved. Each record mirrors the record of the same name in
 * {@code trace.avdl}, field for field. Nothing is null: absent values are "", {@link Stack#EMPTY},
 * {@link ThreadRef#NONE} and, for ids, 0.
 */
public sealed interface TraceEvent {
  /** When it happened, on the source's clock. For a finished interval, its end. */
  long timeNanos();

  ThreadRef thread();

  /** The input topic on which it travels. */
  InputTopic inputTopic();

  void writeTo(FieldWriter out);

  /** The first half of a pair. The name of a wait is its lock class. */
  sealed interface Opening extends TraceEvent {
    SpanKind kind();

    String name();

    long key();
  }

  /**
   * Opens a pair: nested on its thread if {@code key} is 0, otherwise closed by kind and key on any
   * thread. A second begin for an open key replaces the first.
   */
  record Begin(long timeNanos, ThreadRef thread, SpanKind kind, String name, long key, Stack stack)
      implements Opening {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.of(kind);
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(0, timeNanos, thread).symbol(kind).string(name).id(key).stack(stack);
    }
  }

  /**
   * Closes an {@link Opening}. With key 0, the innermost on its thread of this kind and, unless
   * empty, this name; pairs open inside that one are abandoned.
   */
  record End(
      long timeNanos, ThreadRef thread, SpanKind kind, String name, long key, Outcome outcome)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.of(kind);
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(1, timeNanos, thread).symbol(kind).string(name).id(key).symbol(outcome);
    }
  }

  /** A finished interval with no spans inside it. */
  record Interval(
      long timeNanos, ThreadRef thread, long durationNanos, SpanKind kind, String name, Stack stack)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.of(kind);
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(2, timeNanos, thread)
          .duration(durationNanos)
          .symbol(kind)
          .string(name)
          .stack(stack);
    }
  }

  /**
   * A thread starts to wait or park. A known {@code owner} is charged with the whole wait. No
   * timeout is -1.
   */
  record WaitBegin(
      long timeNanos,
      ThreadRef thread,
      SpanKind kind,
      String name,
      long key,
      long lockId,
      Stack stack,
      long timeoutNanos,
      EnterReason reason,
      ThreadRef owner,
      Stack ownerStack)
      implements Opening {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.of(kind);
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(3, timeNanos, thread)
          .symbol(kind)
          .string(name)
          .id(key)
          .id(lockId)
          .stack(stack)
          .number(timeoutNanos)
          .symbol(reason)
          .thread(owner)
          .stack(ownerStack);
    }
  }

  /**
   * A finished wait, park, sleep or call for I/O, whose {@code lockClass} is its peer or path.
   * {@code previousOwner} is the last thread to release the lock, or the one that woke this. No
   * timeout is -1.
   */
  record Wait(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      SpanKind kind,
      String lockClass,
      long lockId,
      Stack stack,
      long timeoutNanos,
      ThreadRef previousOwner)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(4, timeNanos, thread)
          .duration(durationNanos)
          .symbol(kind)
          .string(lockClass)
          .id(lockId)
          .stack(stack)
          .number(timeoutNanos)
          .thread(previousOwner);
    }
  }

  /** The thread released a lock that had waiters. */
  record LockRelease(long timeNanos, ThreadRef thread, long lockId, Stack stack)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(5, timeNanos, thread).id(lockId).stack(stack);
    }
  }

  /** The thread unparked or interrupted {@code target}. */
  record Unpark(long timeNanos, ThreadRef thread, ThreadRef target, Stack stack)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(6, timeNanos, thread).thread(target).stack(stack);
    }
  }

  /**
   * A thread seen while it waits. {@code progress} changes whenever the thread starts another wait,
   * and is -1 in a thread dump.
   */
  record WaitSample(
      long timeNanos,
      ThreadRef thread,
      SpanKind kind,
      String lockClass,
      Stack stack,
      ThreadRef owner,
      Stack ownerStack,
      long progress)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(7, timeNanos, thread)
          .symbol(kind)
          .string(lockClass)
          .stack(stack)
          .thread(owner)
          .stack(ownerStack)
          .number(progress);
    }
  }

  /**
   * Ends one look at all threads: those without a {@link WaitSample} in it are not waiting for a
   * lock.
   */
  record SampleEnd(long timeNanos, ThreadRef thread) implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(8, timeNanos, thread);
    }
  }

  /**
   * Opens a GC cycle, pause, phase or stall, or a safepoint. A safepoint names a collector only if
   * it is known to be for GC.
   */
  record GcBegin(
      long timeNanos,
      ThreadRef thread,
      SpanKind kind,
      String name,
      long key,
      String collector,
      String cause,
      int level,
      GcMode mode)
      implements Opening {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.GC;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(9, timeNanos, thread)
          .symbol(kind)
          .string(name)
          .id(key)
          .string(collector)
          .string(cause)
          .number(level)
          .symbol(mode);
    }
  }

  /** A finished GC cycle, pause, phase or stall, or safepoint. */
  record GcInterval(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      SpanKind kind,
      String name,
      String collector,
      String cause,
      int level,
      GcMode mode)
      implements TraceEvent {
    /** The cause of a safepoint most of which went on waiting for threads to stop. */
    public static final String SLOW_TO_REACH = "threads were slow to stop";

    /** The cause of a safepoint that the recorder or the watcher asked for. */
    public static final String FOR_RECORDER = "recording";

    @Override
    public InputTopic inputTopic() {
      return InputTopic.GC;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(10, timeNanos, thread)
          .duration(durationNanos)
          .symbol(kind)
          .string(name)
          .string(collector)
          .string(cause)
          .number(level)
          .symbol(mode);
    }
  }

  /** The size of a heap or of a named part of it. An unknown size is -1. */
  record HeapSize(
      long timeNanos, ThreadRef thread, String space, long usedBytes, long committedBytes)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.ALLOCATION;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(11, timeNanos, thread).string(space).number(usedBytes).number(committedBytes);
    }
  }

  /** An object or a block of memory came, changed size or went. An unknown size is -1. */
  record Allocation(
      long timeNanos,
      ThreadRef thread,
      AllocationChange change,
      String className,
      String site,
      long address,
      long sizeBytes,
      long oldSizeBytes)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.ALLOCATION;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(12, timeNanos, thread)
          .symbol(change)
          .string(className)
          .string(site)
          .id(address)
          .number(sizeBytes)
          .number(oldSizeBytes);
    }
  }

  /** A finished compilation. */
  record Compilation(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      long compileId,
      String method,
      int tier,
      CompilationResult result,
      long codeBytes,
      long inlinedBytes)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(13, timeNanos, thread)
          .duration(durationNanos)
          .id(compileId)
          .string(method)
          .number(tier)
          .symbol(result)
          .number(codeBytes)
          .number(inlinedBytes);
    }
  }

  /** A finished phase of a compilation. */
  record CompilerPhase(
      long timeNanos, ThreadRef thread, long durationNanos, long compileId, String phase, int level)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(14, timeNanos, thread)
          .duration(durationNanos)
          .id(compileId)
          .string(phase)
          .number(level);
    }
  }

  /** Why a compilation failed. */
  record CompilationFailure(long timeNanos, ThreadRef thread, long compileId, String message)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(15, timeNanos, thread).id(compileId).string(message);
    }
  }

  /** One inlining decision of a compilation. */
  record Inlining(
      long timeNanos,
      ThreadRef thread,
      long compileId,
      String caller,
      String callee,
      InliningDecision decision,
      String message,
      int bytecodeIndex)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(16, timeNanos, thread)
          .id(compileId)
          .string(caller)
          .string(callee)
          .symbol(decision)
          .string(message)
          .number(bytecodeIndex);
    }
  }

  /** Compiled code was left for the interpreter. */
  record Deoptimization(
      long timeNanos,
      ThreadRef thread,
      long compileId,
      String method,
      int line,
      String reason,
      String action)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(17, timeNanos, thread)
          .id(compileId)
          .string(method)
          .number(line)
          .string(reason)
          .string(action);
    }
  }

  /** A finished sweep of the code cache, with counts of methods. */
  record CodeSweep(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      long swept,
      long flushed,
      long reclaimed,
      long zombified)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(18, timeNanos, thread)
          .duration(durationNanos)
          .number(swept)
          .number(flushed)
          .number(reclaimed)
          .number(zombified);
    }
  }

  /** The occupancy of one code heap. */
  record CodeCache(
      long timeNanos,
      ThreadRef thread,
      String heap,
      CodeCacheState state,
      long usedBytes,
      long reservedBytes,
      long entries)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.COMPILER;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(19, timeNanos, thread)
          .string(heap)
          .symbol(state)
          .number(usedBytes)
          .number(reservedBytes)
          .number(entries);
    }
  }

  /** A step in a thread's life. An exit abandons the thread's open pairs. */
  record ThreadChange(long timeNanos, ThreadRef thread, ThreadChangeType change, String detail)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.THREAD;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(20, timeNanos, thread).symbol(change).string(detail);
    }
  }

  /**
   * A point event: free text, a counter's reading, or a failed assertion. Markers are aggregated by
   * name.
   */
  record Marker(
      long timeNanos, ThreadRef thread, MarkerType type, String name, String text, long value)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MARKERS;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(21, timeNanos, thread).symbol(type).string(name).string(text).number(value);
    }
  }

  /**
   * Events are missing here (0: an unknown number), from one thread or with {@link ThreadRef#NONE}
   * from any. It fires {@code data_loss} and abandons the open pairs concerned.
   */
  record Gap(long timeNanos, ThreadRef thread, long lostEvents, String cause)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MARKERS;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(22, timeNanos, thread).number(lostEvents).string(cause);
    }
  }

  /**
   * A finished interval whose producer has worked out the nesting: how many such intervals of its
   * thread enclose it, and the time in those directly inside it.
   */
  record NestedInterval(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      SpanKind kind,
      String name,
      Stack stack,
      int depth,
      long childNanos)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.of(kind);
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(23, timeNanos, thread)
          .duration(durationNanos)
          .symbol(kind)
          .string(name)
          .stack(stack)
          .number(depth)
          .duration(childNanos);
    }
  }

  /**
   * Stands in for an event whose type or kind is newer than this version, on any topic. It keeps
   * that event's time and its place in the batch.
   */
  record Unknown(long timeNanos, ThreadRef thread) implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MARKERS;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(24, timeNanos, thread);
    }
  }

  /**
   * What one thread was doing, as a dump, a poll or a sample saw it. It has been so for at least
   * {@code durationNanos}. An unknown {@code cpuNanos} is -1.
   */
  record ThreadSeen(
      long timeNanos,
      ThreadRef thread,
      Look look,
      SeenState state,
      String lockClass,
      long lockId,
      Stack stack,
      ThreadRef owner,
      long durationNanos,
      long cpuNanos)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(25, timeNanos, thread)
          .symbol(look)
          .symbol(state)
          .string(lockClass)
          .id(lockId)
          .stack(stack)
          .thread(owner)
          .duration(durationNanos)
          .number(cpuNanos);
    }
  }

  /** Ends a dump: the threads without a {@link ThreadSeen} in it have ended. */
  record DumpEnd(long timeNanos, ThreadRef thread) implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(26, timeNanos, thread);
    }
  }

  /** The processors were short during this time. An unknown share is -1. */
  record CpuShortage(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      int machinePercent,
      int processPercent,
      int throttledPercent,
      long throttledNanos)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(27, timeNanos, thread)
          .duration(durationNanos)
          .number(machinePercent)
          .number(processPercent)
          .number(throttledPercent)
          .number(throttledNanos);
    }
  }

  /** What a collection left in the whole heap. An unknown size is -1. */
  record HeapAfterGc(long timeNanos, ThreadRef thread, long usedBytes, long committedBytes)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.GC;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(28, timeNanos, thread).number(usedBytes).number(committedBytes);
    }
  }

  /** An estimate of what one stack has allocated since its last sample. */
  record AllocationSample(long timeNanos, ThreadRef thread, Stack stack, long sizeBytes)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.GC;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(29, timeNanos, thread).stack(stack).number(sizeBytes);
    }
  }

  /**
   * The state of one pool of workers, of which {@code thread} is any. With {@code workerLimit} busy
   * workers, another task has to wait or is refused.
   */
  record ExecutorReading(
      long timeNanos,
      ThreadRef thread,
      int workers,
      int busyWorkers,
      int workerLimit,
      long queuedTasks,
      long queuedNanos,
      ExecutorKind kind)
      implements TraceEvent {
    /** The {@code queuedTasks} of a pool that hands each task straight to a worker. */
    public static final long NO_QUEUE = -1;

    /** Whether tasks wait, or would be refused, for want of a worker. */
    public boolean isFull() {
      return busyWorkers >= workerLimit && queuedTasks != 0;
    }

    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(30, timeNanos, thread)
          .number(workers)
          .number(busyWorkers)
          .number(workerLimit)
          .number(queuedTasks)
          .number(queuedNanos)
          .symbol(kind);
    }
  }

  /**
   * The time in waits that have no events of their own, and were spread over {@code durationNanos}.
   * Its thread and stack, if it has any, are those of one of the waits.
   */
  record WaitSum(
      long timeNanos,
      ThreadRef thread,
      long durationNanos,
      SpanKind kind,
      String lockClass,
      Stack stack,
      long totalNanos)
      implements TraceEvent {
    @Override
    public InputTopic inputTopic() {
      return InputTopic.MONITOR;
    }

    @Override
    public void writeTo(FieldWriter out) {
      out.event(31, timeNanos, thread)
          .duration(durationNanos)
          .symbol(kind)
          .string(lockClass)
          .stack(stack)
          .number(totalNanos);
    }
  }
}
