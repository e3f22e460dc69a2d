package dev.holdup.producer.etw;

import dev.holdup.avro.EnterReason;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events of the .NET runtime that need no manifest. */
final class DotNet {
  static final ProviderId PROVIDER =
      new ProviderId("e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", "Microsoft-Windows-DotNETRuntime");

  /** The runtime's other providers, which PerfView turns on and which hold nothing of use here. */
  private static final List<ProviderId> COMPANIONS =
      List.of(
          new ProviderId(
              "a669021c-c450-4609-a035-5af59af4df18", "Microsoft-Windows-DotNETRuntimeRundown"),
          new ProviderId(
              "763fd754-7086-4dfe-95eb-c01a46faf4ca", "Microsoft-Windows-DotNETRuntimePrivate"));

  private static final List<String> LOCK_FLAGS = List.of("Managed", "Native");
  private static final List<String> WAIT_SOURCES = List.of("Unknown", "MonitorWait");
  private static final String GC_START = "Count:UInt32 Depth:UInt32 Reason:UInt32 Type:UInt32";
  private static final String HEAP_STATS =
      "GenerationSize0:UInt64 Promoted0:UInt64 GenerationSize1:UInt64 Promoted1:UInt64"
          + " GenerationSize2:UInt64 Promoted2:UInt64 GenerationSize3:UInt64";
  private static final String HEAP_STATS_WITH_PINNED =
      HEAP_STATS
          + " Promoted3:UInt64 FinalizationSize:UInt64 FinalizationCount:UInt64 Pinned:UInt32"
          + " SyncBlocks:UInt32 Handles:UInt32 ClrInstanceID:UInt16 GenerationSize4:UInt64";
  private static final String CONTENTION = "ContentionFlags:UInt8";
  private static final String CONTENTION_WITH_OWNER =
      CONTENTION
          + " ClrInstanceID:UInt16 LockID:Pointer AssociatedObjectID:Pointer"
          + " LockOwnerThreadID:UInt64";

  private final TraceSink sink;
  private final Problems problems;
  private final DotNetGc gc;

  /** The threads inside Monitor.Wait. The event that ends a wait does not say what kind it was. */
  private final RecentValues<Boolean> monitorWaiters;

  DotNet(TraceSink sink, Problems problems) {
    this.sink = sink;
    this.problems = problems;
    this.gc = new DotNetGc(sink, problems);
    this.monitorWaiters = problems.boundedState();
  }

  static boolean isPartOfRuntime(ProviderId provider) {
    return provider.matches(PROVIDER) || COMPANIONS.stream().anyMatch(provider::matches);
  }

  /** Later versions of an event only append fields, so each layout stops at the last one used. */
  @Nullable Meaning meaningOf(int id, int version) {
    return switch (id) {
      case 1 ->
          Meaning.of(
              version == 0 ? "Count:UInt32 Reason:UInt32" : GC_START,
              event -> gc.collectionStarted(event, version));
      case 2 -> Meaning.of("Count:UInt32", gc::collectionEnded);
      case 3 -> Meaning.of("", gc::restarted);
      case 4 -> Meaning.of(version < 2 ? HEAP_STATS : HEAP_STATS_WITH_PINNED, gc::heapMeasured);
      case 8 -> Meaning.of("", gc::suspended);
      case 9 -> Meaning.of(version == 0 ? "Reason:UInt16" : "Reason:UInt32", gc::suspending);
      case 81 ->
          Meaning.of(
              version == 0 ? "" : version == 1 ? CONTENTION : CONTENTION_WITH_OWNER,
              this::contentionStarted);
      case 91 -> Meaning.of(CONTENTION, this::contentionEnded);
      case 301 -> Meaning.of("WaitSource:UInt8 AssociatedObjectID:Pointer", this::waitStarted);
      case 302 -> Meaning.of("", this::waitEnded);
      default -> null;
    };
  }

  void forget() {
    gc.forget();
    monitorWaiters.clear();
  }

  private void contentionStarted(EtwEvent event) {
    boolean isNative = event.payload.label("ContentionFlags", LOCK_FLAGS).equals("Native");
    SpanKind kind = isNative ? SpanKind.NATIVE_LOCK : SpanKind.MONITOR_ENTER;
    long ownerId = event.payload.number("LockOwnerThreadID", 0);
    begin(
        event,
        kind,
        isNative ? ".NET runtime lock" : ".NET monitor",
        event.payload.number("LockID", 0),
        ownerId <= 0 ? ThreadRef.NONE : new ThreadRef(event.thread.processId(), ownerId, ""));
  }

  private void contentionEnded(EtwEvent event) {
    boolean isNative = event.payload.label("ContentionFlags", LOCK_FLAGS).equals("Native");
    end(event, isNative ? SpanKind.NATIVE_LOCK : SpanKind.MONITOR_ENTER);
  }

  private void waitStarted(EtwEvent event) {
    if (event.payload.label("WaitSource", WAIT_SOURCES).equals("MonitorWait")) {
      monitorWaiters.put(event.thread.key(), true);
      long lockId = event.payload.number("AssociatedObjectID", 0);
      begin(event, SpanKind.MONITOR_WAIT, ".NET monitor", lockId, ThreadRef.NONE);
    } else {
      problems.count("ignoredEvents", 1);
    }
  }

  private void waitEnded(EtwEvent event) {
    if (monitorWaiters.remove(event.thread.key()) != null) {
      end(event, SpanKind.MONITOR_WAIT);
    } else {
      problems.count("ignoredEvents", 1);
    }
  }

  private void begin(EtwEvent event, SpanKind kind, String name, long lockId, ThreadRef owner) {
    sink.event(
        new WaitBegin(
            event.timeNanos,
            event.thread,
            kind,
            name,
            EtwEvent.key(event.thread.key()),
            lockId,
            Stack.EMPTY,
            -1,
            EnterReason.NO_WAIT,
            owner,
            Stack.EMPTY));
  }

  private void end(EtwEvent event, SpanKind kind) {
    sink.event(event.end(kind, "", EtwEvent.key(event.thread.key())));
  }
}
