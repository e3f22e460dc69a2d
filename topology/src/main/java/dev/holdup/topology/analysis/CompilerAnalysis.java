package dev.holdup.topology.analysis;

import dev.holdup.avro.CodeCacheState;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.CodeCache;
import dev.holdup.event.TraceEvent.CodeSweep;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.CompilationFailure;
import dev.holdup.event.TraceEvent.CompilerPhase;
import dev.holdup.event.TraceEvent.Deoptimization;
import dev.holdup.event.TraceEvent.Inlining;
import dev.holdup.topology.aggregate.Digest;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.RecentLoad;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.store.Counter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Joins compilations with their details by compile id. Details come first, on the compiling thread,
 * and a threshold often hides the compilation itself: they are orphans once that thread has gone
 * on.
 */
public final class CompilerAnalysis {
  private static final int MAX_WAITING = 8192;
  private static final int MAX_RECENT = 1024;
  private static final long LONGEST_COMPILATION_NANOS = 120 * RecentLoad.SECOND_NANOS;
  private static final String NO_METHOD = "";

  private final Findings findings;
  private final Map<Long, List<TraceEvent>> waitingByThread = new LinkedHashMap<>();

  /** A deoptimization names the compilation that it undoes. */
  private final Map<Long, Compilation> recent = new LinkedHashMap<>();

  private int waiting;

  public CompilerAnalysis(Findings findings, List<TraceEvent> stored) {
    this.findings = findings;
    for (TraceEvent event : stored) {
      if (event instanceof Compilation compilation) {
        recent.put(compilation.compileId(), compilation);
      } else {
        hold(event);
      }
    }
  }

  public void compilation(Compilation compilation) {
    advanceTo(compilation.timeNanos());
    findings
        .at(compilation.timeNanos())
        .series(
            Table.COMPILATION,
            compilation.method(),
            Numerals.of(compilation.tier()),
            compilation.result().name())
        .add(compilation.durationNanos(), compilation.codeBytes());
    releaseIf(
        details -> compileId(details.get(0)) == compilation.compileId(), compilation.method());
    recent.put(compilation.compileId(), compilation);
    if (recent.size() > MAX_RECENT) {
      recent.remove(recent.keySet().iterator().next());
    }
  }

  /** A phase, an inlining decision or a failure. */
  public void detail(TraceEvent detail) {
    advanceTo(detail.timeNanos());
    Compilation done = recent.get(compileId(detail));
    if (done != null) {
      aggregate(detail, done.method());
      return;
    }
    boolean full = waiting >= MAX_WAITING;
    releaseIf(
        details ->
            full
                || (details.get(0).thread().isSameThread(detail.thread())
                    && compileId(details.get(0)) != compileId(detail)),
        NO_METHOD);
    hold(detail);
  }

  public void deoptimization(Deoptimization event) {
    Compilation undone = recent.get(event.compileId());
    String site = event.line() < 0 ? event.method() : event.method() + ":" + event.line();
    findings
        .at(event.timeNanos())
        .series(
            Table.DEOPTIMIZATION,
            undone == null ? NO_METHOD : undone.method(),
            site,
            event.reason(),
            event.action())
        .add(1);
  }

  public void sweep(CodeSweep sweep) {
    Digest digest = findings.at(sweep.timeNanos());
    digest.series(Table.CODE_SWEEP, "swept").add(sweep.swept());
    digest.series(Table.CODE_SWEEP, "flushed").add(sweep.flushed());
    digest.series(Table.CODE_SWEEP, "reclaimed").add(sweep.reclaimed());
    digest.series(Table.CODE_SWEEP, "zombified").add(sweep.zombified());
  }

  public void codeCache(CodeCache cache) {
    Readings.add(findings, Table.CODE_CACHE, cache.heap(), "usedBytes", cache, cache.usedBytes());
    Readings.add(
        findings, Table.CODE_CACHE, cache.heap(), "reservedBytes", cache, cache.reservedBytes());
    Readings.add(findings, Table.CODE_CACHE, cache.heap(), "entries", cache, cache.entries());
    if (cache.state() == CodeCacheState.FULL) {
      Readings.add(findings, Table.CODE_CACHE, cache.heap(), "full", cache, 1);
      findings
          .incidents()
          .report(
              new Breach(Rule.CODE_CACHE_FULL, Subject.named(cache.heap()), cache.timeNanos(), 0));
    }
  }

  public void advanceTo(long timeNanos) {
    if (waiting > 0) {
      releaseIf(
          details ->
              timeNanos - details.get(details.size() - 1).timeNanos() > LONGEST_COMPILATION_NANOS,
          NO_METHOD);
    }
  }

  public void sourceEnded() {
    releaseIf(details -> true, NO_METHOD);
  }

  public List<TraceEvent> save() {
    List<TraceEvent> events = new ArrayList<>(recent.values());
    waitingByThread.values().forEach(events::addAll);
    return events;
  }

  private void hold(TraceEvent detail) {
    waitingByThread.computeIfAbsent(detail.thread().key(), unused -> new ArrayList<>()).add(detail);
    waiting++;
  }

  private void releaseIf(Predicate<List<TraceEvent>> released, String method) {
    for (Iterator<List<TraceEvent>> threads = waitingByThread.values().iterator();
        threads.hasNext(); ) {
      List<TraceEvent> details = threads.next();
      if (released.test(details)) {
        threads.remove();
        waiting -= details.size();
        details.forEach(detail -> aggregate(detail, method));
        findings.count(Counter.ORPHAN_COMPILER_EVENTS, method.isEmpty() ? details.size() : 0);
      }
    }
  }

  private void aggregate(TraceEvent detail, String method) {
    Digest digest = findings.at(detail.timeNanos());
    if (detail instanceof CompilerPhase phase) {
      digest
          .series(Table.COMPILER_PHASE, method, phase.phase(), Numerals.of(phase.level()))
          .add(phase.durationNanos());
    } else if (detail instanceof Inlining inlining) {
      digest
          .series(
              Table.INLINING,
              method,
              inlining.caller(),
              Numerals.of(inlining.bytecodeIndex()),
              inlining.callee(),
              inlining.decision().name(),
              inlining.message())
          .add(1);
    } else {
      digest.series(Table.COMPILER_FAILURE, method, ((CompilationFailure) detail).message()).add(1);
    }
  }

  private static long compileId(TraceEvent detail) {
    return detail instanceof CompilerPhase phase
        ? phase.compileId()
        : detail instanceof Inlining inlining
            ? inlining.compileId()
            : ((CompilationFailure) detail).compileId();
  }
}
