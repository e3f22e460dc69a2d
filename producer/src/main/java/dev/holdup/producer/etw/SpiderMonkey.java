package dev.holdup.producer.etw;

import dev.holdup.avro.AllocationChange;
import dev.holdup.avro.GcMode;
import dev.holdup.avro.MarkerType;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.event.TraceEvent.Allocation;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.GcBegin;
import dev.holdup.event.TraceEvent.HeapSize;
import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The 25 events of Mozilla's JavaScript engine, which need no manifest. */
final class SpiderMonkey {
  static final ProviderId PROVIDER =
      new ProviderId("2c378ec2-8a64-4b48-9a41-3ca4506d06c5", "MozillaSpiderMonkey");

  private static final String COLLECTOR = "SpiderMonkey GC";
  private static final String LOCATION = "FileName:AnsiString LineNumber:Int32";
  private static final String FUNCTION = LOCATION + " ClassName:AnsiString FunctionName:AnsiString";
  private static final String OBJECT = "ClassName:AnsiString Address:Int64";
  private static final String BLOCK = "Address:Int64 Size:Int64";
  private static final String RESIZE = "OldSize:Int64 NewSize:Int64";

  private final TraceSink sink;
  private final SlotCache<String> names = new SlotCache<>();
  private final SlotCache<Stack> locations = new SlotCache<>();
  private final RecentValues<Long> compartmentBytes;
  private final RecentValues<Long> processHeapBytes;

  SpiderMonkey(TraceSink sink, Problems problems) {
    this.sink = sink;
    this.compartmentBytes = problems.boundedState();
    this.processHeapBytes = problems.boundedState();
  }

  /** The pairs that become calls, which pairs given by the user replace. */
  @Nullable Meaning callMeaningOf(int id) {
    return switch (id) {
      case 1001, 1002 -> pair(id == 1001, SpanKind.CALL, LOCATION, p -> script("execute ", p));
      case 1005, 1006 -> pair(id == 1005, SpanKind.CALL, FUNCTION, p -> function("", p));
      case 2001, 2002 -> pair(id == 2001, SpanKind.CALL, FUNCTION, p -> function("callout ", p));
      default -> null;
    };
  }

  @Nullable Meaning meaningOf(int id) {
    return switch (id) {
      case 1003, 1004 -> pair(id == 1003, SpanKind.COMPILATION, LOCATION, p -> script("", p));
      case 1007 ->
          allocation(LOCATION + " " + OBJECT + " Size:Int64", AllocationChange.CREATED, "");
      case 1008 -> allocation(OBJECT, AllocationChange.FINALIZED, "");
      case 1009 -> allocation(LOCATION + " " + BLOCK, AllocationChange.CREATED, "string");
      case 1010 -> allocation(BLOCK, AllocationChange.FINALIZED, "string");
      case 1011 -> allocation(LOCATION + " " + OBJECT + " " + RESIZE, AllocationChange.RESIZED, "");
      case 1012 -> Meaning.of("", this::collectionStarted);
      case 1013 -> Meaning.of("", this::collectionEnded);
      case 1014 -> Meaning.of("", event -> gcBegin(event, SpanKind.GC_PHASE, "mark", 1));
      case 1015 -> Meaning.of("", event -> sink.event(event.end(SpanKind.GC_PHASE, "mark", 0)));
      case 1016 -> Meaning.of("", event -> gcBegin(event, SpanKind.GC_PHASE, "sweep", 1));
      case 1017 -> Meaning.of("", event -> sink.event(event.end(SpanKind.GC_PHASE, "sweep", 0)));
      case 1018 -> allocation("Compartment:Int64 " + BLOCK, AllocationChange.ACQUIRED, "memory");
      case 1019 -> allocation("Compartment:Int64 " + BLOCK, AllocationChange.RELEASED, "memory");
      case 1020 -> Meaning.of("Compartment:Int64 " + RESIZE, this::heapResized);
      case 1021 -> Meaning.of("String:UnicodeString", event -> mark(event, "CustomString"));
      case 1022 -> Meaning.of("String:AnsiString", event -> mark(event, "CustomANSIString"));
      case 1023 -> Meaning.of("Int:Int32", this::markNumber);
      default -> null;
    };
  }

  private Meaning pair(
      boolean begins, SpanKind kind, String fields, Function<Payload, String> name) {
    return Meaning.of(
        fields,
        event ->
            sink.event(
                begins
                    ? new Begin(
                        event.timeNanos,
                        event.thread,
                        kind,
                        name.apply(event.payload),
                        0,
                        location(event.payload))
                    : event.end(kind, name.apply(event.payload), 0)));
  }

  /** An empty {@code className} means the one in the payload. */
  private Meaning allocation(String fields, AllocationChange change, String className) {
    boolean hasSite = fields.startsWith(LOCATION);
    String sizeField = change == AllocationChange.RESIZED ? "NewSize" : "Size";
    return Meaning.of(
        fields,
        event -> {
          Payload payload = event.payload;
          sink.event(
              new Allocation(
                  event.timeNanos,
                  event.thread,
                  change,
                  className.isEmpty()
                      ? names.get(payload.hash("ClassName"), () -> payload.text("ClassName"))
                      : className,
                  hasSite ? location(payload).frames().get(0) : "",
                  payload.number("Address", 0),
                  payload.number(sizeField, -1),
                  payload.number("OldSize", 0)));
        });
  }

  /** These events come from a collector that always stops the script. */
  private void collectionStarted(EtwEvent event) {
    gcBegin(event, SpanKind.GC_CYCLE, "GC", 0);
    gcBegin(event, SpanKind.GC_PAUSE, "GC", 0);
  }

  private void collectionEnded(EtwEvent event) {
    sink.event(event.end(SpanKind.GC_PAUSE, "", 0));
    sink.event(event.end(SpanKind.GC_CYCLE, "", 0));
  }

  private void gcBegin(EtwEvent event, SpanKind kind, String name, int level) {
    sink.event(
        new GcBegin(
            event.timeNanos, event.thread, kind, name, 0, COLLECTOR, "", level, GcMode.PAUSED));
  }

  /** Compartments are known only by address, so their sizes are added up per process. */
  private void heapResized(EtwEvent event) {
    long processId = event.thread.processId();
    long compartment = Hashes.combine(processId, event.payload.number("Compartment", 0));
    long newBytes = event.payload.number("NewSize", 0);
    long heapBytes =
        Objects.requireNonNullElse(processHeapBytes.get(processId), 0L)
            - Objects.requireNonNullElse(compartmentBytes.get(compartment), 0L)
            + newBytes;
    compartmentBytes.put(compartment, newBytes);
    processHeapBytes.put(processId, heapBytes);
    sink.event(new HeapSize(event.timeNanos, event.thread, "", -1, heapBytes));
  }

  private void mark(EtwEvent event, String name) {
    sink.event(event.marker(name, event.payload.text("String")));
  }

  private void markNumber(EtwEvent event) {
    long value = event.payload.number("Int", 0);
    sink.event(
        new Marker(event.timeNanos, event.thread, MarkerType.COUNTER, "CustomInt", "", value));
  }

  private String script(String prefix, Payload payload) {
    return names.get(
        Hashes.combine(prefix.hashCode(), payload.hash("FileName")),
        () -> {
          String file = payload.text("FileName");
          return prefix + (file.isEmpty() ? "(unknown script)" : file);
        });
  }

  private String function(String prefix, Payload payload) {
    long hash = Hashes.combine(payload.hash("ClassName"), payload.hash("FunctionName"));
    return names.get(
        Hashes.combine(prefix.hashCode(), hash),
        () -> {
          String className = payload.text("ClassName");
          String function = payload.text("FunctionName");
          return prefix
              + (className.isEmpty() ? "" : className + ".")
              + (function.isEmpty() ? "(anonymous)" : function);
        });
  }

  private Stack location(Payload payload) {
    long line = payload.number("LineNumber", 0);
    return locations.get(
        Hashes.combine(payload.hash("FileName"), line),
        () -> Stack.of(script("", payload) + ":" + line));
  }
}
