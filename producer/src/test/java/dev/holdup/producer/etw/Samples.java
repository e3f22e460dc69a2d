package dev.holdup.producer.etw;

import dev.holdup.event.TraceEvent.Marker;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.ReadOptions.EventPair;
import dev.holdup.producer.read.SharedTraces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Inputs and views that the ETW tests share. */
final class Samples {
  static final String SHOP_MANIFEST =
      """
      <instrumentationManifest xmlns="http://schemas.microsoft.com/win/2004/08/events">
       <instrumentation><events>
        <provider name="Shop" guid="{11111111-2222-3333-4444-555555555555}">
         <events>
          <event value="1" task="Order" opcode="win:Start"/>
          <event value="2" task="Order" opcode="win:Stop"/>
          <event value="3" task="Db" opcode="BeginRequest"/>
          <event value="4" task="Db" opcode="EndRequest"/>
          <event value="5" symbol="LoadStart" opcode="win:Start"/>
          <event value="6" symbol="LoadStop" opcode="win:Stop"/>
          <event value="7" symbol="SaveStart" opcode="win:Start"/>
          <event value="8" symbol="SaveStop" opcode="win:Stop"/>
          <event value="0x9" symbol="Paid" template="Payment"/>
          <event value="10" task="Boot" opcode="win:Start" template="Launch"/>
         </events>
         <tasks>
          <task name="Order" value="1"/>
          <task name="Boot" value="3"/>
          <task name="Db" value="2"><opcodes>
           <opcode name="BeginRequest" value="10"/><opcode name="EndRequest" value="11"/>
          </opcodes></task>
         </tasks>
         <maps><valueMap name="Means"><map value="0x2" message="$(string.card)"/></valueMap></maps>
         <templates>
          <template tid="Payment">
           <data name="Means" inType="win:UInt8" map="Means"/>
           <data name="Lines" inType="win:UInt16"/>
           <struct name="Line" count="Lines">
            <data name="Size" inType="win:UInt8"/><data name="Code" inType="win:Binary" length="Size"/>
           </struct>
           <data name="Port" inType="win:UInt16" outType="win:Port"/>
           <data name="Cart" inType="win:Pointer"/>
           <data name="Currency" inType="win:UnicodeString" length="3"/>
           <data name="Cents" inType="win:Int32"/>
          </template>
          <template tid="Launch">
           <data name="CommandLine" inType="win:UnicodeString"/><data name="Cores" inType="win:UInt32"/>
          </template>
         </templates>
        </provider>
       </events></instrumentation>
       <localization><resources><stringTable><string id="card" value="Card"/></stringTable></resources></localization>
      </instrumentationManifest>
      """;

  private Samples() {}

  /** A real recording, out of its zip if it has one. */
  static byte[] real(String name) throws IOException {
    Path file = SharedTraces.path("etw/" + name);
    if (!name.endsWith(".zip")) {
      return Files.readAllBytes(file);
    }
    try (ZipFile zip = new ZipFile(file.toFile())) {
      ZipEntry etl =
          zip.stream().filter(entry -> entry.getName().endsWith(".etl")).findFirst().orElseThrow();
      return zip.getInputStream(etl).readAllBytes();
    }
  }

  static ReadOptions options(Path manifest, EventPair... pairs) {
    return new ReadOptions(
        "", manifest == null ? List.of() : List.of(manifest), List.of(pairs), List.of());
  }

  static Path shopManifest(Path folder) throws IOException {
    return Files.writeString(folder.resolve("shop.man"), SHOP_MANIFEST);
  }

  static CollectingSink read(byte[] content) throws IOException {
    return CollectingSink.read(new EtwFormat(), content, ReadOptions.NONE);
  }

  /** "KIND name milliseconds", in the order in which they end. */
  static List<String> spans(CollectingSink sink) {
    return new PairedSpans(sink.events)
        .all().stream()
            .map(
                span ->
                    span.kind() + " " + span.name() + " " + span.durationNanos() / EtlFile.MILLIS)
            .toList();
  }

  static List<String> markers(CollectingSink sink) {
    return sink.eventsOf(Marker.class).stream().map(it -> it.name() + ": " + it.text()).toList();
  }
}
