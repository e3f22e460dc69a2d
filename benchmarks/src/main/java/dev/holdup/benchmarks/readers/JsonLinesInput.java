package dev.holdup.benchmarks.readers;

import dev.holdup.producer.jsonl.JsonLinesFormat;
import dev.holdup.producer.read.TraceFormat;

/** Contended monitors with stacks, parks and calls, a little out of order. */
final class JsonLinesInput extends RepeatedTextInput {
  private static final String ROUND =
      """
      {"event":"begin","timestamp":%1$d001,"thread_id":%2$d,"name":"request %3$d"}
      {"event":"monitor_contended_enter","timestamp":%1$d100,"thread_id":%2$d,"objmonitor_id":%3$d,"class":"shop.Ledger","stack":["shop.Ledger.add:41","shop.Orders.post:%3$d","shop.Handler.run:17","java.lang.Thread.run:840"]}
      {"event":"monitor_contended_entered","timestamp":%1$d400,"thread_id":%2$d,"objmonitor_id":%3$d,"flags":"entered_queued"}
      {"event":"monitor_contended_exited","timestamp":%1$d300,"thread_id":1,"objmonitor_id":%3$d,"stack":["shop.Export.run:12","java.lang.Thread.run:840"]}
      {"event":"thread_park_begin","timestamp":%1$d500,"thread_id":%2$d,"class":"java.util.concurrent.Semaphore$NonfairSync"}
      {"event":"thread_unpark","timestamp":%1$d600,"thread_id":1,"target_thread_id":%2$d}
      {"event":"thread_park_end","timestamp":%1$d700,"thread_id":%2$d,"return_code":"park_normal"}
      {"event":"end","timestamp":%1$d800,"thread_id":%2$d,"name":"request %3$d"}
      """;

  @Override
  public String name() {
    return "jsonl";
  }

  @Override
  public TraceFormat format() {
    return new JsonLinesFormat();
  }

  @Override
  String header() {
    return "";
  }

  @Override
  String round(long micros, int thread, int name) {
    return ROUND.formatted(micros, thread, name);
  }
}
