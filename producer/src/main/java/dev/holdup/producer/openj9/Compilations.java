package dev.holdup.producer.openj9;

import dev.holdup.avro.CompilationResult;
import dev.holdup.event.TraceEvent.Compilation;
import dev.holdup.event.TraceEvent.CompilationFailure;
import dev.holdup.producer.read.TraceSink;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Joins the start of a JIT compilation with its result, which is what describes it. */
final class Compilations {
  private static final List<String> LEVELS =
      List.of("no-opt", "cold", "warm", "hot", "very-hot", "scorching");
  private static final String ADDRESS = "(?:0[xX])?(\\p{XDigit}{1,16})";
  private static final Pattern CODE_RANGE = Pattern.compile(" @ " + ADDRESS + "-" + ADDRESS);
  private static final Pattern OWN_TIME = Pattern.compile(" time=(\\d{1,12})us");

  private final TraceSink sink;
  private long compileId;

  Compilations(TraceSink sink) {
    this.sink = sink;
  }

  /** From {@code (warm) Compiling pkg/Class.name(signature)}. */
  void started(long timeNanos, TracedThread thread, String text) {
    if (thread.compiling) {
      sink.count("unfinishedCompilations", 1);
    }
    thread.compiling = true;
    thread.compileStartNanos = timeNanos;
    thread.compileLevel = level(text);
  }

  /** From {@code + (warm) pkg/Class.name(signature) @ start-end/... time=12us}. */
  void succeeded(long timeNanos, TracedThread thread, String text) {
    Matcher ownTime = OWN_TIME.matcher(text);
    if (!thread.compiling && ownTime.find()) {
      thread.compiling = true;
      thread.compileStartNanos = timeNanos - Long.parseLong(ownTime.group(1)) * 1000;
    }
    Matcher code = CODE_RANGE.matcher(text);
    long codeBytes =
        code.find()
            ? Long.parseUnsignedLong(code.group(2), 16) - Long.parseUnsignedLong(code.group(1), 16)
            : 0;
    thread.compileLevel = level(text);
    compileId++;
    finish(
        timeNanos,
        thread,
        StringUtils.substringAfter(text, ") "),
        CompilationResult.SUCCEEDED,
        Math.max(0, codeBytes));
  }

  /** From {@code JIT: translating pkg/Class.name(signature) -- FAILED rtn=-1}. */
  void failed(long timeNanos, TracedThread thread, String text) {
    sink.event(
        new CompilationFailure(
            timeNanos, thread.ref, ++compileId, StringUtils.substringAfter(text, " -- ")));
    finish(
        timeNanos,
        thread,
        StringUtils.substringAfter(text, "translating "),
        CompilationResult.FAILED,
        0);
  }

  private void finish(
      long timeNanos,
      TracedThread thread,
      String method,
      CompilationResult result,
      long codeBytes) {
    if (!thread.compiling) {
      sink.count("untimedCompilations", 1);
      return;
    }
    thread.compiling = false;
    sink.event(
        new Compilation(
            timeNanos,
            thread.ref,
            Math.max(0, timeNanos - thread.compileStartNanos),
            compileId,
            Calls.methodName(method),
            Math.max(0, LEVELS.indexOf(thread.compileLevel)),
            result,
            codeBytes,
            0));
  }

  /** Without what may precede it, as in "profiled very-hot" or "AOT warm". */
  private static String level(String text) {
    String words = StringUtils.substringBefore(StringUtils.substringAfter(text, "("), ")");
    return words.substring(words.lastIndexOf(' ') + 1);
  }
}
