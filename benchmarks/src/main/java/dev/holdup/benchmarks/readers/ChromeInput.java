package dev.holdup.benchmarks.readers;

import dev.holdup.producer.chrome.ChromeFormat;
import dev.holdup.producer.read.TraceFormat;

/** Node's events: tasks that hold a collection, each written after what is inside it. */
final class ChromeInput extends RepeatedTextInput {
  @Override
  public String name() {
    return "chrome";
  }

  @Override
  public TraceFormat format() {
    return new ChromeFormat();
  }

  @Override
  String header() {
    return "[";
  }

  @Override
  String round(long micros, int thread, int name) {
    String phases = "devtools.timeline,disabled-by-default-v8.gc";
    return event(
            thread,
            micros + 10,
            'B',
            "devtools.timeline,v8",
            "MinorGC",
            0,
            "\"usedHeapSizeBefore\":4049528,\"type\":\"allocation failure\"")
        + event(thread, micros + 30, 'X', phases, "V8.GC_SCAVENGER_SCAVENGE_ROOTS", 100, "")
        + event(thread, micros + 140, 'X', phases, "V8.GC_SCAVENGER_SCAVENGE_PARALLEL", 100, "")
        + event(thread, micros + 20, 'X', phases, "V8.GC_SCAVENGER_SCAVENGE", 300, "")
        + event(
            thread,
            micros + 400,
            'E',
            "devtools.timeline,v8",
            "MinorGC",
            0,
            "\"usedHeapSizeAfter\":3049528")
        + event(thread, micros + 500, 'X', "v8", "V8.Execute", 200, "")
        + event(thread, micros, 'X', "toplevel", "RunTask" + name, 900, "");
  }

  private static String event(
      int thread,
      long micros,
      char phase,
      String category,
      String name,
      int duration,
      String arguments) {
    return ("{\"pid\":24313,\"tid\":%d,\"ts\":%d,\"tts\":71461,\"ph\":\"%c\",\"cat\":\"%s\","
            + "\"name\":\"%s\",\"dur\":%d,\"tdur\":%d,\"args\":{%s}},")
        .formatted(thread, micros, phase, category, name, duration, duration, arguments);
  }
}
