package dev.holdup.producer.openj9;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.CodeCacheState;
import dev.holdup.avro.EnterReason;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.MarkerType;
import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.avro.ThreadChangeType;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent.CodeCache;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.event.TraceEvent.ThreadChange;
import dev.holdup.event.TraceEvent.WaitBegin;
import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import dev.holdup.wire.Limits;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns hits, in the order of their times, into events. It is the same for every form of trace. */
final class Translator {
  private static final int MAX_THREADS = 16_384;
  private static final String ACQUIRING = "acquire exclusive VM access";
  private static final String RELEASING = "release exclusive VM access";
  private static final Pattern THREAD_NOTICE =
      Pattern.compile(
          "(?i)VMthread ?= ?(?:0x)?(\\p{XDigit}{1,16}), name ?= ?(.*?)(?:, nativeID.*)?$");

  /** Marks tracepoints that may show the process's environment, properties or arguments. */
  private static final Pattern PRIVATE =
      Pattern.compile(
          "(?i)environ|env_?var|[gs]et_?env|propert|option|vm_?(init)?_?args|argv|(cmd|command).?line|(^|\\W)-D\\w");

  private final TraceSink sink;
  private final Calls calls;
  private final GarbageCollections collections;
  private final Compilations compilations;
  private final SharedBufferCopies copies = new SharedBufferCopies();
  private final RecentValues<TracedThread> threads =
      new RecentValues<>(MAX_THREADS * 64L, thread -> 0);
  private final Map<Tracepoint, Boolean> privatePoints = new HashMap<>();
  private boolean anyHit;
  private boolean anyMonitor;
  private boolean anyUnknown;

  Translator(Catalog catalog, TraceSink sink) {
    this.sink = sink;
    this.calls = new Calls(catalog, sink);
    this.collections = new GarbageCollections(sink);
    this.compilations = new Compilations(sink);
  }

  void nameThread(long threadId, String name) {
    TracedThread thread = thread(threadId);
    if (!thread.ref.name().equals(name)) {
      thread.rename(Limits.shorten(name));
    }
  }

  void lostBuffers(long timeNanos, long threadId, long buffers) {
    TracedThread thread = thread(threadId);
    thread.forgetOpenPairs();
    sink.count("lostBuffers", buffers);
    sink.event(new Gap(timeNanos, thread.ref, 0, "the VM dropped trace buffers"));
  }

  void accept(long timeNanos, Hit hit) {
    anyHit = true;
    Tracepoint point = hit.tracepoint();
    if (point.isOfCollector && copies.isSecondCopy(timeNanos, hit)) {
      sink.count("duplicateGcEvents", 1);
      return;
    }
    TracedThread thread = thread(hit.threadId());
    switch (point.builtIn.role()) {
      case NONE -> generic(timeNanos, thread, hit);
      case IGNORED -> sink.count("ignoredEvents", 1);
      case METHOD -> calls.method(timeNanos, thread, hit);
      case GC_BEGIN ->
          collections.begin(timeNanos, thread.ref, requireNonNull(point.builtIn.gcSpan()));
      case GC_END ->
          collections.end(timeNanos, thread.ref, requireNonNull(point.builtIn.gcSpan()), hit);
      case EXCLUSIVE_REQUESTED -> calls.begin(timeNanos, thread, ACQUIRING);
      case EXCLUSIVE_ACQUIRED -> worldStopped(timeNanos, thread);
      case EXCLUSIVE_RELEASING -> worldResuming(timeNanos, thread);
      case EXCLUSIVE_RELEASED -> calls.end(timeNanos, thread, RELEASING, PointType.EXIT);
      case MONITOR_BLOCKED -> blocked(timeNanos, thread);
      case MONITOR_ENTERED ->
          sink.event(
              new End(timeNanos, thread.ref, SpanKind.MONITOR_ENTER, "", 0, Outcome.UNKNOWN));
      case COMPILE_STARTED -> compilations.started(timeNanos, thread, hit.text());
      case COMPILE_SUCCEEDED -> compilations.succeeded(timeNanos, thread, hit.text());
      case COMPILE_FAILED -> compilations.failed(timeNanos, thread, hit.text());
      case CODE_CACHE_FULL ->
          sink.event(
              new CodeCache(timeNanos, thread.ref, "JIT code cache", CodeCacheState.FULL, 0, 0, 0));
      case THREAD_STARTED -> threadChanged(timeNanos, thread, hit, ThreadChangeType.STARTED);
      case THREAD_ENDED -> threadChanged(timeNanos, thread, hit, ThreadChangeType.EXITED);
    }
  }

  boolean sawAnyHit() {
    return anyHit;
  }

  void stateBlindSpots() {
    sink.blindSpot("OpenJ9 has no tracepoints for park, Object.wait or sleep.");
    sink.blindSpot(
        anyMonitor
            ? "OpenJ9's monitor tracepoints name neither the lock's class nor its owner."
            : "No monitor waits were traced; -Xtrace:maximal=tpnid{j9vm.258,j9vm.265} records them.");
  }

  private void generic(long timeNanos, TracedThread thread, Hit hit) {
    switch (hit.type()) {
      case ENTRY -> calls.enter(timeNanos, thread, hit);
      case EXIT, EXCEPTIONAL_EXIT -> calls.exit(timeNanos, thread, hit);
      case ASSERTION -> mark(timeNanos, thread, hit, MarkerType.ASSERTION, hit.text());
      case EVENT -> mark(timeNanos, thread, hit, MarkerType.INSTANT, publishableText(hit));
      case UNKNOWN -> {
        if (!anyUnknown) {
          anyUnknown = true;
          sink.blindSpot(
              "Tracepoints that no catalogue declares are only counted as markers; give --catalog"
                  + " with J9TraceFormat.dat and OMRTraceFormat.dat from the traced JDK's lib folder.");
        }
        sink.count("uncataloguedEvents", 1);
        mark(timeNanos, thread, hit, MarkerType.INSTANT, "");
      }
    }
  }

  private String publishableText(Hit hit) {
    String text = hit.text();
    Boolean isPrivate = privatePoints.get(hit.tracepoint());
    if (isPrivate == null) {
      isPrivate = PRIVATE.matcher(hit.tracepoint().name() + " " + Limits.shorten(text)).find();
      privatePoints.put(hit.tracepoint(), isPrivate);
    }
    if (isPrivate) {
      sink.count("withheldTexts", 1);
      return "";
    }
    return text;
  }

  private void mark(long timeNanos, TracedThread thread, Hit hit, MarkerType type, String text) {
    sink.event(new Marker(timeNanos, thread.ref, type, hit.tracepoint().name(), text, 0));
  }

  /** A thread that already has exclusive access traces its recursive acquisitions too. */
  private void worldStopped(long timeNanos, TracedThread thread) {
    calls.end(timeNanos, thread, ACQUIRING, PointType.EXIT);
    if (thread.exclusiveDepth++ == 0) {
      sink.event(
          new GcBegin(
              timeNanos,
              thread.ref,
              SpanKind.SAFEPOINT,
              "exclusive VM access",
              0,
              "",
              "",
              0,
              GcMode.PAUSED));
    }
  }

  private void worldResuming(long timeNanos, TracedThread thread) {
    thread.exclusiveDepth = Math.max(0, thread.exclusiveDepth - 1);
    if (thread.exclusiveDepth == 0) {
      sink.event(new End(timeNanos, thread.ref, SpanKind.SAFEPOINT, "", 0, Outcome.UNKNOWN));
    }
    calls.begin(timeNanos, thread, RELEASING);
  }

  private void blocked(long timeNanos, TracedThread thread) {
    anyMonitor = true;
    sink.event(
        new WaitBegin(
            timeNanos,
            thread.ref,
            SpanKind.MONITOR_ENTER,
            "object monitor",
            0,
            0,
            Stack.EMPTY,
            -1,
            EnterReason.NO_WAIT,
            ThreadRef.NONE,
            Stack.EMPTY));
  }

  private void threadChanged(
      long timeNanos, TracedThread writer, Hit hit, ThreadChangeType change) {
    Matcher notice = THREAD_NOTICE.matcher(Limits.shorten(hit.text()));
    TracedThread thread = writer;
    if (notice.find()) {
      thread = thread(Long.parseUnsignedLong(notice.group(1), 16));
      // A name from the trace's own header is later, and so better, than the one at the start.
      if (thread.ended || !thread.named) {
        thread.rename(notice.group(2));
      }
    }
    thread.ended = change == ThreadChangeType.EXITED;
    if (thread.ended) {
      thread.forgetOpenPairs();
    }
    sink.event(new ThreadChange(timeNanos, thread.ref, change, ""));
  }

  private TracedThread thread(long id) {
    TracedThread thread = threads.get(id);
    if (thread == null) {
      thread = new TracedThread(id);
      threads.put(id, thread);
    }
    return thread;
  }
}
