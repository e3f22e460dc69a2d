package dev.holdup.it.traces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.producer.read.ReadOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every event of five tracers' own definitions reaches a store. The lists of events are read from
 * copies of those definitions, which lie beside the real recordings.
 */
class DefinedEventsTest {
  @TempDir Path folder;

  @Test
  void everyEventOfSpiderMonkeysManifest() throws IOException {
    String manifest = definition("000_");
    String provider = names(manifest, " guid=\"(.+?)\"").get(0);
    Map<String, String> events = new LinkedHashMap<>();
    for (MatchResult event :
        matches(manifest, "<event symbol=\"(\\w+)\" value=\"(\\d+)\".*?template=\"(\\w+)\"")) {
      String template = names(manifest, "tid=\"" + event.group(3) + "\"(.*?)</template>").get(0);
      List<String> fields =
          names(template, "name=\"(\\w+)\"").stream()
              .map(field -> field + (field.equals("NewSize") ? "=96" : "=64"))
              .toList();
      events.put(
          event.group(1),
          Traces.etwEvent(provider, Integer.parseInt(event.group(2)), events.size(), fields));
    }

    assertThat(events).hasSize(25);
    assertEachEventShows("spidermonkey", events);
  }

  @Test
  void everyEventOfTheWorkqueueImporter() throws IOException {
    Map<String, String> events = new LinkedHashMap<>();
    for (String line :
        List.of(
            "workqueue_queue_work: work struct=c7a8a89c function=flush workqueue=events cpu=1",
            "workqueue_activate_work: work struct c7a8a89c",
            "workqueue_execute_start: work struct c7a8a89c: function flush",
            "workqueue_execute_end: work struct c7a8a89c",
            "tracing_mark_write: trace_event_clock_sync: realtime_ts=1700000000000")) {
      events.put(
          line.split(":")[0],
          "kworker-9 [001] ...1 5.00%d000: %s\n".formatted(events.size(), line));
    }
    String clock = events.remove("tracing_mark_write").replace("5.004", "5.000");

    assertThat(events).containsOnlyKeys(names(definition("003_"), "Handler\\('(\\w+)'"));
    assertEachEventShows("workqueue", clock, events);
  }

  @Test
  void everyEventOfTheLockContentionTracer() throws IOException {
    Map<String, String> events = new LinkedHashMap<>();
    """
    thread_start 1 "name":"exporter"
    thread_name_change 2 "name":"poster"
    thread_state_change 2 "thread_state":5
    class_metadata 1 "class_id":1,"name":"shop.Orders","classloader_id":3
    method_metadata 1 "method_id":1,"class_id":1,"name":"post"
    native_symbol_metadata 1 "symbol_id":1,"name":"malloc"
    stack_metadata 1 "stack_id":1,"stack":[1]
    stack_metadata_extended 1 "stack_id":2,"stack":[{"symbol_id":1}]
    identical_stacks_metadata 1 "stack_id":1,"identical_stack_id":3
    monitor_inflate 2 "objmonitor_id":7,"class":"shop.Ledger"
    monitor_contended_enter 2 "objmonitor_id":7,"stack_id":3
    monitor_contended_exited 1 "objmonitor_id":7
    monitor_contended_entered 2 "flags":"entered_parked"
    monitor_deflate 2 "objmonitor_id":7
    monitor_dummy 2 "objmonitor_id":7
    thread_park_begin 2 "class":"java.util.concurrent.locks.ReentrantLock$NonfairSync"
    thread_unpark 1 "target_thread_id":2
    thread_park_end 2 "return_code":"park_normal"
    thread_interrupt 1 "target_thread_id":2
    native_monitor_info 2 "native_monitor_id":8,"name":"Heap_lock"
    native_monitor_contended_lock 2 "native_monitor_id":8,"stack_id":2
    native_monitor_contended_unlocked 1 "native_monitor_id":8
    native_monitor_contended_locked 2 "native_monitor_id":8
    native_monitor_destroy 2 "native_monitor_id":8
    native_monitor_dummy 2 "native_monitor_id":8
    safepoint_begin 3 "reason":"safepoint_for_vm_op"
    safepoint_end 3 "seq_num":1
    class_loader_unload 3 "classloader_id":3
    metadata_reset 3 "seq_num":1
    group 1 "seq_num":1
    marker 1 "name":"deployed"
    thread_exit 2 "seq_num":1
    vm_end 1 "seq_num":1
    """
        .lines()
        .map(line -> line.split(" ", 3))
        .forEach(
            part ->
                events.put(
                    part[0],
                    "{\"event\":\"%s\",\"timestamp\":%d,\"thread_id\":%s,%s}\n"
                        .formatted(
                            part[0],
                            1_700_000_000_000_000_000L + events.size() * 1000L,
                            part[1],
                            part[2])));

    assertThat(events).containsOnlyKeys(names(definition("004_"), "\\d event_(\\w+),"));
    assertEachEventShows("contention", events);
  }

  /** Each exit follows the entry that is declared above it. */
  @Test
  void everyTracepointOfOpenJ9sCatalogue() throws IOException {
    // The copy has lost its line breaks.
    String catalogue =
        definition("002_").replaceAll(" (?=//|Executable=|DATFileName=|Trace[\\w-]+=)", "\n");
    List<MatchResult> declared = matches(catalogue, "\nTrace(Entry|Exit|Event|Assert)\\S*=(\\w+)");
    List<String> hits = new ArrayList<>();
    String entry = "";
    for (MatchResult point : declared) {
      String id = "j9codertvm(j9jit)." + declared.indexOf(point);
      switch (point.group(1)) {
        case "Entry" -> entry = id + " > text";
        case "Exit" -> hits.addAll(List.of(entry, id + " < text"));
        case "Event" -> hits.add(id + " - text");
        default ->
            hits.add(id + " * ** ASSERTION FAILED ** at decomp.cpp:" + hits.size() + ": (0)");
      }
    }
    StringBuilder trace = new StringBuilder();
    for (int i = 0; i < hits.size(); i++) {
      trace.append("10:00:00.%03d 0x10 %s\n".formatted(i, hits.get(i)));
    }
    Path file = Files.writeString(folder.resolve("j9codertvm.tdf"), catalogue);
    Traces.onlySource(
        Traces.publish(
            "codertvm",
            trace.toString().getBytes(UTF_8),
            new ReadOptions("", List.of(), List.of(), List.of(file))));
    Traces.awaitProcessed();

    JsonNode report = Traces.report("codertvm");
    assertThat(declared).hasSize(131);
    assertThat(keys("codertvm", "markers", "name"))
        .containsExactlyInAnyOrderElementsOf(names(catalogue, "\nTrace(?:Event|Assert)=(\\w+)"));
    assertThat(keys("codertvm", "spans", "name"))
        .containsExactlyInAnyOrderElementsOf(names(catalogue, "\nTraceEntry=(\\w+?)(?:_Entry)? "));
    assertThat(report.at("/kinds/CALL/count").asInt())
        .isEqualTo(names(catalogue, "\n(TraceExit)").size());
    assertThat(Traces.alerts(report, "trace_assert"))
        .hasSameSizeAs(names(catalogue, "\n(TraceAssert)"));
  }

  /** A real JVM compiles everything that it runs into a code cache that is far too small. */
  @Test
  void everyEventOfHotSpotsCompiler() throws IOException {
    assumeTrue(Runtime.version().feature() < 20, "the code cache sweeper was removed in JDK 20");
    Map<String, String> queries =
        Map.of(
            "CompilerPhase", "compiler/phases?by=phase",
            "CompilerFailure", "compiler/failures?by=message",
            "CompilerInlining", "compiler/inlining?by=decision",
            "SweepCodeCache", "compiler/sweeps?by=what",
            "CodeCacheFull", "compiler/code-cache?by=measure&measure=full");
    assertThat(queries).containsOnlyKeys(names(definition("001_"), "<event id=\"(\\w+)\""));
    Path file = folder.resolve("compiler.jfr");
    List<String> command = new ArrayList<>(Program.java(CompilingJvm.class, file).command());
    command.addAll(command.indexOf("-cp"), CompilingJvm.OPTIONS);
    new Program(new ProcessBuilder(command)).succeeded();

    JsonNode report = Pipeline.shared().analyze(file);

    assertThat(report.at("/compiler/compilations").asInt()).isPositive();
    assertThat(queries.values())
        .allSatisfy(
            query ->
                assertThat(Traces.rows(report.path("id").asText(), query)).as(query).isNotEmpty());
    assertThat(Traces.alerts(report, "code_cache_full")).isNotEmpty();
  }

  private static void assertEachEventShows(String tracer, Map<String, String> events) {
    assertEachEventShows(tracer, "", events);
  }

  /** A trace that lacks any one event must look different through the API, and a copy must not. */
  private static void assertEachEventShows(String tracer, String head, Map<String, String> events) {
    for (String leftOut :
        Stream.concat(Stream.of("all", "copy"), events.keySet().stream()).toList()) {
      Traces.publish(
          tracer + "-" + leftOut,
          events.keySet().stream()
              .filter(name -> !name.equals(leftOut))
              .map(events::get)
              .collect(joining("", head, "")));
    }
    Traces.awaitProcessed();

    List<JsonNode> all = stored(tracer + "-all");
    assertThat(stored(tracer + "-copy")).isEqualTo(all);
    assertThat(events.keySet().stream().filter(name -> stored(tracer + "-" + name).equals(all)))
        .as("events that leave no mark")
        .isEmpty();
  }

  /** Leaves out the counters and the time range, which change with any event that was read. */
  private static List<JsonNode> stored(String id) {
    List<JsonNode> stored = new ArrayList<>(Traces.rows(id, "threads?by=change,thread"));
    stored.add(
        ((ObjectNode) Traces.report(id)).retain("spans", "locks", "allocation", "heap", "markers"));
    return stored;
  }

  private static List<String> keys(String id, String route, String dimension) {
    return Traces.rows(id, route + "?by=" + dimension).stream()
        .map(row -> row.path("key").path(dimension).asText())
        .toList();
  }

  private static String definition(String prefix) throws IOException {
    try (Stream<Path> nearby = Files.walk(Traces.real(".."), 2)) {
      Optional<Path> copy =
          nearby.filter(file -> file.getFileName().toString().startsWith(prefix)).findFirst();
      assumeTrue(copy.isPresent(), "no definition " + prefix + "* beside the recordings");
      return Files.readString(copy.get());
    }
  }

  private static List<String> names(String text, String regex) {
    return matches(text, regex).stream().map(match -> match.group(1)).toList();
  }

  private static List<MatchResult> matches(String text, String regex) {
    return Pattern.compile(regex, Pattern.DOTALL).matcher(text).results().toList();
  }
}
