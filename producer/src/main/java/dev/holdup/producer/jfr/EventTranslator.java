package dev.holdup.producer.jfr;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.ThreadRef;
import dev.holdup.event.TraceEvent;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.ThreadSeen;
import dev.holdup.producer.dump.DumpEvents;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns one chunk's events into trace events. The constructor is the allow-list: nothing else is
 * decoded.
 *
 * <p>What is emitted up to a segment's end depends on nothing after it, so a chunk that has grown
 * repeats its earlier events at the same positions.
 */
final class EventTranslator implements ChunkEvents.Visitor {
  private static final int MAX_UNJOINED_EVENTS = 100_000;
  private static final long MAX_NANOS_AFTER_CHUNK = TimeUnit.DAYS.toNanos(1);
  private static final long MAX_NANOS_BEFORE_CHUNK = TimeUnit.DAYS.toNanos(365);

  private final TraceSink sink;
  private final Map<String, Consumer<JfrEvent>> handlers = new HashMap<>();
  private final long processId;
  private final Companions companions;
  private final EventSorter sorter;
  private final Targets targets = new Targets();
  private final AgentEvents agent = new AgentEvents(this::add);
  private final SamplerEvents sampler;
  private final BlockedTimes blockedTimes = new BlockedTimes(this::add);
  private final AllocationSamples allocations;
  private final GcEvents gc;
  private final Safepoints safepoints;
  private final RecorderSettings settings;
  private long rangeStartNanos;
  private long rangeEndNanos;
  private long malformedEvents;
  private long lostBytes;

  EventTranslator(
      TraceSink sink,
      long processId,
      boolean asyncProfiler,
      Companions companions,
      SampledThreads sampledThreads) {
    sampler = new SamplerEvents(sampledThreads, this::add);
    this.sink = sink;
    this.companions = companions;
    this.processId = processId;
    StackSamples samples = new StackSamples(asyncProfiler);
    SampledLocks locks = new SampledLocks();
    Consumer<TraceEvent> out =
        asyncProfiler
            ? event ->
                sink.event(
                    event instanceof ThreadSeen seen ? locks.complete(seen, processId) : event)
            : sink::event;
    Consumer<TraceEvent> news = event -> sampler.pass(event, out);
    Consumer<TraceEvent> sampled = event -> samples.pass(event, news);
    sorter =
        new EventSorter(
            event -> {
              companions.emitUpTo(event.timeNanos(), processId, sink);
              TraceEvent passed = blockedTimes.pass(event);
              if (passed != null) {
                agent.pass(passed, sampled);
              }
            });
    WaitEvents waits = new WaitEvents(targets);
    allocations = new AllocationSamples(this::add);
    CpuReadings cpu = new CpuReadings(this::add);
    gc = new GcEvents(this::add);
    safepoints = new Safepoints(gc, this::add);
    settings = new RecorderSettings(asyncProfiler);

    translate("JavaMonitorWait", WaitEvents::monitorWait);
    translate("VirtualThreadPinned", WaitEvents::pinned);
    translate("SocketRead", event -> waits.socket(event, SpanKind.SOCKET_READ));
    translate("SocketWrite", event -> waits.socket(event, SpanKind.SOCKET_WRITE));
    translate("FileRead", event -> waits.file(event, SpanKind.FILE_READ));
    translate("FileWrite", event -> waits.file(event, SpanKind.FILE_WRITE));
    translate("FileForce", event -> waits.file(event, SpanKind.FILE_WRITE));
    translate("ThreadSleep", WaitEvents::sleep);
    onType("holdup.Unpark", agent::unpark);
    onType("holdup.ThreadPark", agent::park);
    onType("holdup.VirtualThreadPark", agent::park);
    onType("holdup.VirtualThreadSample", agent::virtualThreadSample);
    onType("holdup.VirtualThreadMonitorEnter", agent::virtualThreadMonitorEnter);
    onType("holdup.Executor", agent::executor);
    onType("holdup.WaitSum", agent::waitSum);
    onType("holdup.BlockedTime", event -> blockedTimes.read(event, rangeStartNanos));
    onType("holdup.HookState", agent::hookState);
    onType("holdup.ThreadObservation", sampler::observation);
    onType("holdup.SamplerState", sampler::state);
    if (asyncProfiler) {
      ProfilerSamples profile = new ProfilerSamples(samples, this::add);
      ProfilerSamples.TYPES.forEach(type -> onType(type, profile::add));
      on("ActiveSetting", profile::setting);
      translate("JavaMonitorEnter", event -> locks.note(WaitEvents.monitorEnter(event)));
      translate("ThreadPark", event -> locks.note(WaitEvents.park(event)));
    } else {
      on("ActiveSetting", settings::add);
      translate("JavaMonitorEnter", WaitEvents::monitorEnter);
      translate("ThreadPark", WaitEvents::park);
      on("ExecutionSample", event -> samples.add(event, false, this::add));
      on("NativeMethodSample", event -> samples.add(event, true, this::add));
    }
    on("CPULoad", cpu::load);
    on("ContainerCPUThrottling", cpu::throttling);
    onType("holdup.CpuThrottling", cpu::throttling);
    on(
        "ThreadDump",
        event ->
            sampler.threadDump(
                DumpEvents.ofRecorded(event.text("result"), event.endNanos(), processId)));

    on("GCConfiguration", gc::configuration);
    on("GarbageCollection", gc::cycle);
    for (int depth = 0; depth <= 4; depth++) {
      int level = depth;
      String suffix = level == 0 ? "" : "Level" + level;
      on("GCPhasePause" + suffix, event -> gc.pausePhase(event, level));
      on("GCPhaseConcurrent" + suffix, event -> gc.concurrentPhase(event, level));
    }
    on("GCPhaseParallel", gc::workerPhase);
    on("ZAllocationStall", gc::stall);
    on("GCHeapSummary", gc::heap);
    on("ObjectAllocationSample", allocations::add);
    on("SafepointBegin", safepoints::begin);
    on("ExecuteVMOperation", safepoints::operation);
    on("SafepointEnd", safepoints::end);

    translate("Compilation", CompilerEvents::compilation);
    translate("CompilerPhase", CompilerEvents::phase);
    translate("CompilationFailure", CompilerEvents::failure);
    translate("CompilerInlining", CompilerEvents::inlining);
    translate("Deoptimization", CompilerEvents::deoptimization);
    translate("SweepCodeCache", CompilerEvents::sweep);
    translate("CodeCacheStatistics", CompilerEvents::codeCacheStatistics);
    translate("CodeCacheFull", CompilerEvents::codeCacheFull);

    translate("DataLoss", this::dataLoss);
  }

  /** Emits the events of a range. */
  void read(ChunkEvents range) throws IOException, ChunkEvents.UndecodableException {
    rangeStartNanos = range.startNanos();
    rangeEndNanos = range.endNanos();
    try {
      sink.count("ignoredEvents", range.read(processId, this));
    } catch (ChunkEvents.UndecodableException e) {
      endRange(range);
      throw e;
    }
    endRange(range);
  }

  /** Says that the chunk cannot grow any more. */
  void chunkEnds() {
    safepoints.chunkEnds();
    sorter.drain();
  }

  @Override
  public @Nullable Consumer<JfrEvent> handlerOf(String type, Set<String> fields) {
    settings.declare(type, fields);
    blockedTimes.declare(type);
    return handlers.get(type);
  }

  @Override
  public void segmentEnds() {
    join();
    allocations.emit();
    safepoints.segmentEnds();
    sorter.drain();
  }

  private void endRange(ChunkEvents range) {
    join();
    allocations.emit();
    sorter.drain();
    companions.emitUpTo(range.endNanos(), processId, sink);
    sink.covers(range.endNanos());
    settings.stateTo(sink, sampler.hasSampled());
    sampler.stateTo(sink);
    agent.stateTo(sink);
    sink.count("recorderLostBytes", lostBytes);
    sink.count("foldedPeersAndPaths", targets.takeFolded());
    if (malformedEvents > 0) {
      sink.count("malformedEvents", malformedEvents);
      sink.damage(
          "events with malformed fields or impossible times were left out; malformedEvents counts them");
    }
    lostBytes = 0;
    malformedEvents = 0;
  }

  private void join() {
    gc.join();
    sampler.join();
    safepoints.join();
  }

  private void translate(String name, Function<JfrEvent, TraceEvent> translation) {
    on(name, event -> add(translation.apply(event)));
  }

  private void on(String name, Consumer<JfrEvent> handler) {
    onType("jdk." + name, handler);
  }

  private void onType(String type, Consumer<JfrEvent> handler) {
    handlers.put(
        type,
        event -> {
          try {
            handler.accept(event);
          } catch (RuntimeException missingOrMistypedField) {
            malformedEvents++;
          }
          // Outside the try, since a failure of the sink is no fault of the event.
          if (gc.unjoined() + safepoints.unjoined() > MAX_UNJOINED_EVENTS) {
            join();
          }
          sorter.makeRoom();
        });
  }

  /** One time far in the future would close all of the source's windows. */
  static boolean isPlausible(long timeNanos, long chunkStartNanos, long chunkEndNanos) {
    return timeNanos >= chunkStartNanos - MAX_NANOS_BEFORE_CHUNK
        && timeNanos <= chunkEndNanos + MAX_NANOS_AFTER_CHUNK;
  }

  private void add(TraceEvent event) {
    if (isPlausible(event.timeNanos(), rangeStartNanos, rangeEndNanos)) {
      sorter.add(event);
    } else {
      malformedEvents++;
    }
  }

  private TraceEvent dataLoss(JfrEvent event) {
    lostBytes += Math.max(0, event.number("amount"));
    return new Gap(event.endNanos(), ThreadRef.NONE, 0, "the flight recorder's buffers overflowed");
  }
}
