package dev.holdup.producer.jfr;

import static dev.holdup.producer.jfr.Fields.durationNanos;
import static dev.holdup.producer.jfr.Fields.endNanos;
import static dev.holdup.producer.jfr.Fields.text;

import dev.holdup.avro.CodeCacheState;
import dev.holdup.avro.CompilationResult;
import dev.holdup.avro.InliningDecision;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.CodeCache;
import dev.holdup.event.TraceEvent.CodeSweep;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.CompilationFailure;
import dev.holdup.event.TraceEvent.CompilerPhase;
import dev.holdup.event.TraceEvent.Deoptimization;
import dev.holdup.event.TraceEvent.Inlining;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedObject;

/** The JIT compilers and the code cache. */
final class CompilerEvents {
  private final Constants constants;

  CompilerEvents(Constants constants) {
    this.constants = constants;
  }

  Compilation compilation(RecordedEvent event) {
    CompilationResult result = CompilationResult.FAILED;
    // The misspelling is HotSpot's.
    if (event.getBoolean("succeded")) {
      result =
          event.getBoolean("isOsr") ? CompilationResult.SUCCEEDED_OSR : CompilationResult.SUCCEEDED;
    }
    return new Compilation(
        endNanos(event),
        constants.thread(event),
        durationNanos(event),
        event.getLong("compileId"),
        constants.method(event, "method"),
        event.getInt("compileLevel"),
        result,
        event.getLong("codeSize"),
        event.getLong("inlinedBytes"));
  }

  CompilerPhase phase(RecordedEvent event) {
    return new CompilerPhase(
        endNanos(event),
        constants.thread(event),
        durationNanos(event),
        event.getLong("compileId"),
        text(event, "phase"),
        event.getInt("phaseLevel"));
  }

  CompilationFailure failure(RecordedEvent event) {
    return new CompilationFailure(
        endNanos(event),
        constants.thread(event),
        event.getLong("compileId"),
        text(event, "failureMessage"));
  }

  Inlining inlining(RecordedEvent event) {
    RecordedObject callee = event.getValue("callee");
    return new Inlining(
        endNanos(event),
        constants.thread(event),
        event.getLong("compileId"),
        constants.method(event, "caller"),
        JavaNames.method(text(callee, "type"), text(callee, "name")),
        event.getBoolean("succeeded") ? InliningDecision.INLINED : InliningDecision.REFUSED,
        text(event, "message"),
        event.getInt("bci"));
  }

  Deoptimization deoptimization(RecordedEvent event) {
    return new Deoptimization(
        endNanos(event),
        constants.thread(event),
        event.getLong("compileId"),
        constants.method(event, "method"),
        event.getInt("lineNumber"),
        text(event, "reason"),
        text(event, "action"));
  }

  CodeSweep sweep(RecordedEvent event) {
    return new CodeSweep(
        endNanos(event),
        constants.thread(event),
        durationNanos(event),
        event.getLong("sweptCount"),
        event.getLong("flushedCount"),
        0,
        event.getLong("zombifiedCount"));
  }

  static CodeCache codeCacheStatistics(RecordedEvent event) {
    return codeCache(event, CodeCacheState.AVAILABLE);
  }

  static CodeCache codeCacheFull(RecordedEvent event) {
    return codeCache(event, CodeCacheState.FULL);
  }

  private static CodeCache codeCache(RecordedEvent event, CodeCacheState state) {
    long reservedBytes = event.getLong("reservedTopAddress") - event.getLong("startAddress");
    String heap = text(event, "codeBlobType");
    return new CodeCache(
        endNanos(event),
        ThreadRef.NONE,
        heap.isEmpty() ? "CodeCache" : heap,
        state,
        reservedBytes - event.getLong("unallocatedCapacity"),
        reservedBytes,
        event.getLong("entryCount"));
  }
}
