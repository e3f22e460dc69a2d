package dev.holdup.benchmarks.readers;

import dev.holdup.producer.openj9.OpenJ9Format;
import dev.holdup.producer.read.TraceFormat;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The output of traceformat: method trace, VM entries and exits, events, and a scavenge. */
final class OpenJ9TextInput extends RepeatedTextInput {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final String ROUND =
      """
      %1$s001 *0x%2$016x mt.0                Entry      >shop/Orders.post%3$d(Ljava/lang/String;)V bytecode method, this = 0xfff90558
      %1$s100  0x%2$016x j9vm.246            Entry      >dispatchAsyncEvents asyncEventFlags=0x1
      %1$s200  0x%2$016x j9vm.247            Event       call event handler: handlerKey=%3$d eventHandler=0x145a8db47730 userData=0x%2$x
      %1$s300  0x%2$016x j9vm.248            Exit       <dispatchAsyncEvents
      %1$s400  0x%2$016x j9mm.64             Event       LocalGC start: globalcount=10 scavengecount=50 weakrefs=0 soft=0 phantom=0 finalizers=0
      %1$s500  0x%2$016x j9mm.539            Event       Start processing puddle 0x145a0808fe%3$x
      %1$s600  0x%2$016x j9mm.560            Event       LocalGC end: rememberedsetoverflow=0 causedrememberedsetoverflow=0 scancacheoverflow=0
      %1$s700  0x%2$016x mt.7                Exit       <shop/Orders.post%3$d(Ljava/lang/String;)V compiled method
      """;

  @Override
  public String name() {
    return "openj9-text";
  }

  @Override
  public TraceFormat format() {
    return new OpenJ9Format();
  }

  @Override
  String header() {
    return "Trace Summary\nTrace Formatted Data\n";
  }

  @Override
  String round(long micros, int thread, int name) {
    return ROUND.formatted(TIME.format(LocalTime.MIDNIGHT.plusNanos(micros * 1000)), thread, name);
  }
}
