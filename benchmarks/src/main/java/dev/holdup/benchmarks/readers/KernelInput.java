package dev.holdup.benchmarks.readers;

import dev.holdup.producer.ftrace.FtraceFormat;
import dev.holdup.producer.read.TraceFormat;
import java.util.HexFormat;

/** tracefs text of work items that each wait for a lock. */
final class KernelInput extends RepeatedTextInput {
  @Override
  public String name() {
    return "ftrace";
  }

  @Override
  public TraceFormat format() {
    return new FtraceFormat();
  }

  @Override
  String header() {
    return "# tracer: nop\n";
  }

  @Override
  String round(long micros, int thread, int name) {
    String work = HexFormat.of().toHexDigits(name * 0x9E3779L);
    String function = "flush_device_" + name;
    return ftraceLines(
        "    kworker/u8:3-" + thread + "    [002] d..1.  ",
        micros,
        "workqueue_queue_work: work struct="
            + work
            + " function="
            + function
            + " workqueue=events req_cpu=256 cpu=2",
        "workqueue_activate_work: work struct " + work + " function=" + function,
        "workqueue_execute_start: work struct " + work + ": function " + function,
        "contention_begin: 00000000d3033d36 (flags=SPIN)",
        "contention_end: 00000000d3033d36 (ret=0)",
        "workqueue_execute_end: work struct " + work + ": function " + function);
  }
}
