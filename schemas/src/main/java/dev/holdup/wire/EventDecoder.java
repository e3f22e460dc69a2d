package dev.holdup.wire;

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
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Allocation;
import dev.holdup.event.TraceEvent.AllocationSample;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.CodeCache;
import dev.holdup.event.TraceEvent.CodeSweep;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.CompilationFailure;
import dev.holdup.event.TraceEvent.CompilerPhase;
import dev.holdup.event.TraceEvent.CpuShortage;
import dev.holdup.event.TraceEvent.Deoptimization;
import dev.holdup.event.TraceEvent.DumpEnd;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.ExecutorReading;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.GcInterval;
import dev.holdup.event.TraceEvent.HeapAfterGc;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.event.TraceEvent.Inlining;
import dev.holdup.event.TraceEvent.Interval;
import dev.holdup.event.TraceEvent.LockRelease;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.event.TraceEvent.NestedInterval;
import dev.holdup.event.TraceEvent.SampleEnd;
import dev.holdup.event.TraceEvent.ThreadChange;
import dev.holdup.event.TraceEvent.ThreadSeen;
import dev.holdup.event.TraceEvent.Unknown;
import dev.holdup.event.TraceEvent.Unpark;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.event.TraceEvent.WaitSample;
import dev.holdup.event.TraceEvent.WaitSum;

/** Reads one branch of the event union. The numbers are positions in that union. */
final class EventDecoder {
  private static final AllocationChange[] ALLOCATION_CHANGES = AllocationChange.values();
  private static final CodeCacheState[] CODE_CACHE_STATES = CodeCacheState.values();
  private static final CompilationResult[] COMPILATION_RESULTS = CompilationResult.values();
  private static final EnterReason[] ENTER_REASONS = EnterReason.values();
  private static final GcMode[] GC_MODES = GcMode.values();
  private static final InliningDecision[] INLINING_DECISIONS = InliningDecision.values();
  private static final ExecutorKind[] EXECUTOR_KINDS = ExecutorKind.values();
  private static final Look[] LOOKS = Look.values();
  private static final MarkerType[] MARKER_TYPES = MarkerType.values();
  private static final Outcome[] OUTCOMES = Outcome.values();
  private static final SeenState[] SEEN_STATES = SeenState.values();
  static final SpanKind[] SPAN_KINDS = SpanKind.values();
  private static final ThreadChangeType[] THREAD_CHANGE_TYPES = ThreadChangeType.values();

  private EventDecoder() {}

  static TraceEvent read(TableReader in) {
    int branch = in.integer();
    long timeNanos = in.time();
    ThreadRef thread = in.thread();
    return switch (branch) {
      case 0 ->
          new Begin(timeNanos, thread, in.symbol(SPAN_KINDS), in.string(), in.number(), in.stack());
      case 1 ->
          new End(
              timeNanos,
              thread,
              in.symbol(SPAN_KINDS),
              in.string(),
              in.number(),
              in.symbol(OUTCOMES));
      default -> readOther(branch, timeNanos, thread, in);
    };
  }

  // Apart, so that the method above is small enough to be inlined.
  private static TraceEvent readOther(
      int branch, long timeNanos, ThreadRef thread, TableReader in) {
    return switch (branch) {
      case 2 ->
          new Interval(
              timeNanos, thread, in.duration(), in.symbol(SPAN_KINDS), in.string(), in.stack());
      case 3 ->
          new WaitBegin(
              timeNanos,
              thread,
              in.symbol(SPAN_KINDS),
              in.string(),
              in.number(),
              in.number(),
              in.stack(),
              in.number(),
              in.symbol(ENTER_REASONS),
              in.thread(),
              in.stack());
      case 4 ->
          new Wait(
              timeNanos,
              thread,
              in.duration(),
              in.symbol(SPAN_KINDS),
              in.string(),
              in.number(),
              in.stack(),
              in.number(),
              in.thread());
      case 5 -> new LockRelease(timeNanos, thread, in.number(), in.stack());
      case 6 -> new Unpark(timeNanos, thread, in.thread(), in.stack());
      case 7 ->
          new WaitSample(
              timeNanos,
              thread,
              in.symbol(SPAN_KINDS),
              in.string(),
              in.stack(),
              in.thread(),
              in.stack(),
              in.number());
      case 8 -> new SampleEnd(timeNanos, thread);
      case 9 ->
          new GcBegin(
              timeNanos,
              thread,
              in.symbol(SPAN_KINDS),
              in.string(),
              in.number(),
              in.string(),
              in.string(),
              in.integer(),
              in.symbol(GC_MODES));
      case 10 ->
          new GcInterval(
              timeNanos,
              thread,
              in.duration(),
              in.symbol(SPAN_KINDS),
              in.string(),
              in.string(),
              in.string(),
              in.integer(),
              in.symbol(GC_MODES));
      case 11 -> new HeapSize(timeNanos, thread, in.string(), in.number(), in.number());
      case 12 ->
          new Allocation(
              timeNanos,
              thread,
              in.symbol(ALLOCATION_CHANGES),
              in.string(),
              in.string(),
              in.number(),
              in.number(),
              in.number());
      case 13 ->
          new Compilation(
              timeNanos,
              thread,
              in.duration(),
              in.number(),
              in.string(),
              in.integer(),
              in.symbol(COMPILATION_RESULTS),
              in.number(),
              in.number());
      case 14 ->
          new CompilerPhase(
              timeNanos, thread, in.duration(), in.number(), in.string(), in.integer());
      case 15 -> new CompilationFailure(timeNanos, thread, in.number(), in.string());
      case 16 ->
          new Inlining(
              timeNanos,
              thread,
              in.number(),
              in.string(),
              in.string(),
              in.symbol(INLINING_DECISIONS),
              in.string(),
              in.integer());
      case 17 ->
          new Deoptimization(
              timeNanos, thread, in.number(), in.string(), in.integer(), in.string(), in.string());
      case 18 ->
          new CodeSweep(
              timeNanos, thread, in.duration(), in.number(), in.number(), in.number(), in.number());
      case 19 ->
          new CodeCache(
              timeNanos,
              thread,
              in.string(),
              in.symbol(CODE_CACHE_STATES),
              in.number(),
              in.number(),
              in.number());
      case 20 -> new ThreadChange(timeNanos, thread, in.symbol(THREAD_CHANGE_TYPES), in.string());
      case 21 ->
          new Marker(
              timeNanos, thread, in.symbol(MARKER_TYPES), in.string(), in.string(), in.number());
      case 22 -> new Gap(timeNanos, thread, in.number(), in.string());
      case 23 ->
          new NestedInterval(
              timeNanos,
              thread,
              in.duration(),
              in.symbol(SPAN_KINDS),
              in.string(),
              in.stack(),
              in.integer(),
              in.duration());
      case 24 -> new Unknown(timeNanos, thread);
      case 25 ->
          new ThreadSeen(
              timeNanos,
              thread,
              in.symbol(LOOKS),
              in.symbol(SEEN_STATES),
              in.string(),
              in.number(),
              in.stack(),
              in.thread(),
              in.duration(),
              in.number());
      case 26 -> new DumpEnd(timeNanos, thread);
      case 27 ->
          new CpuShortage(
              timeNanos,
              thread,
              in.duration(),
              in.integer(),
              in.integer(),
              in.integer(),
              in.number());
      case 28 -> new HeapAfterGc(timeNanos, thread, in.number(), in.number());
      case 29 -> new AllocationSample(timeNanos, thread, in.stack(), in.number());
      case 30 ->
          new ExecutorReading(
              timeNanos,
              thread,
              in.integer(),
              in.integer(),
              in.integer(),
              in.number(),
              in.number(),
              in.symbol(EXECUTOR_KINDS));
      case 31 ->
          new WaitSum(
              timeNanos,
              thread,
              in.duration(),
              in.symbol(SPAN_KINDS),
              in.string(),
              in.stack(),
              in.number());
      default -> throw new MalformedRecordException("unknown event type " + branch);
    };
  }
}
