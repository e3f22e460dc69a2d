package dev.holdup.benchmarks.readers;

import dev.holdup.producer.ftrace.FtraceFormat;
import dev.holdup.producer.read.TraceFormat;

/** Android frames, with nested slices, counters, scheduling and some monitor contention. */
final class AtraceInput extends RepeatedTextInput {
  private static final String MARK = "tracing_mark_write: ";

  @Override
  public String name() {
    return "atrace";
  }

  @Override
  public TraceFormat format() {
    return new FtraceFormat();
  }

  @Override
  String header() {
    return "TRACE:\n# tracer: nop\n";
  }

  @Override
  String round(long micros, int thread, int name) {
    String inner =
        name % 10 != 0
            ? "inflate view" + name
            : "monitor contention with owner pool-1 (941) waiters=0 blocking from"
                + " android.os.Message android.os.MessageQueue.next()(MessageQueue.java:325)";
    return ftraceLines(
        "    RenderThread-" + thread + "  (  611) [004] ...1 ",
        micros,
        MARK + "B|611|Choreographer#doFrame " + micros,
        MARK + "S|611|animator|" + name,
        MARK + "B|611|" + inner,
        "sched_wakeup: comm=Binder_5 pid=679 prio=120 success=1 target_cpu=001",
        MARK + "E|611",
        MARK + "C|611|hwui_Texture|" + name,
        MARK + "F|611|animator|" + name,
        MARK + "E|611");
  }
}
