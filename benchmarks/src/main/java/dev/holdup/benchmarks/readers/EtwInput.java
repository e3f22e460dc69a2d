package dev.holdup.benchmarks.readers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.etw.EtwFormat;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceFormat;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.output.CountingOutputStream;

/**
 * A busy server's ETW session in one of three containers: requests that cross threads, script calls
 * and allocations, contended locks and collections.
 */
final class EtwInput implements ReaderInput {
  enum Container {
    ETL,
    XML,
    CSV
  }

  private static final long START_FILETIME = 133_000_000_000_000_000L;
  private static final Instant START = Instant.parse("2022-06-18T04:26:40Z");
  private static final int PROCESSORS = 8;
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final int BUFFER_HEADER_BYTES = 0x48;
  private static final int EVENT_HEADER_BYTES = 0x50;

  private record Provider(String name, UUID guid) {
    Provider(String name, String guid) {
      this(name, UUID.fromString(guid));
    }
  }

  private static final Provider DOT_NET =
      new Provider("Microsoft-Windows-DotNETRuntime", "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4");
  private static final Provider SCRIPT =
      new Provider("MozillaSpiderMonkey", "2c378ec2-8a64-4b48-9a41-3ca4506d06c5");
  private static final Provider SHOP =
      new Provider("Shop-Web", "11111111-2222-3333-4444-555555555555");

  /** {@code fields} holds names and values in turn. */
  private record Event(
      Provider provider, int id, int opcode, int thread, long activity, List<Object> fields) {}

  private final Container container;

  EtwInput(Container container) {
    this.container = container;
  }

  @Override
  public String name() {
    return "etw-" + container.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public TraceFormat format() {
    return new EtwFormat();
  }

  @Override
  public ReadOptions write(Path file, long sizeBytes) throws IOException {
    ByteBuffer[] buffers =
        Stream.generate(EtwInput::emptyBuffer).limit(PROCESSORS).toArray(ByteBuffer[]::new);
    try (CountingOutputStream out =
        new CountingOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      writeHeader(out);
      long ticks = 0;
      for (int request = 1; out.getByteCount() < sizeBytes; request++) {
        for (Event event : request(request)) {
          ticks += 37;
          switch (container) {
            case ETL -> append(out, buffers[event.thread % PROCESSORS], event, ticks);
            case XML -> out.write(xml(event, ticks).getBytes(UTF_8));
            case CSV -> out.write(csv(event, ticks).getBytes(UTF_8));
          }
        }
      }
      for (ByteBuffer buffer : buffers) {
        flush(out, buffer);
      }
    }
    return ReadOptions.NONE;
  }

  private static List<Event> request(int number) {
    int thread = 100 + number % 31;
    List<Object> function =
        List.of(
            "FileName",
            "shop/cart" + number % 20 + ".js",
            "LineNumber",
            number % 200,
            "ClassName",
            "Cart",
            "FunctionName",
            "step" + number % 200);
    List<Object> object = new ArrayList<>(function.subList(0, 6));
    object.addAll(List.of("Address", 4096L * number, "Size", 64L));
    List<Object> lock = List.of("ContentionFlags", (byte) 0);
    List<Object> count = List.of("Count", number, "Depth", 0, "Reason", 0, "Type", 0);
    List<Event> events =
        new ArrayList<>(
            List.of(
                new Event(SHOP, 1, 1, thread, number, List.of("Path", "/cart/add")),
                new Event(SCRIPT, 1005, 17, thread, 0, function),
                new Event(SCRIPT, 1007, 19, thread, 0, object),
                new Event(SCRIPT, 1006, 18, thread, 0, function),
                new Event(DOT_NET, 81, 1, thread, 0, lock),
                new Event(DOT_NET, 91, 2, thread, 0, lock),
                new Event(SHOP, 2, 2, thread + 1, number, List.of("Status", 200))));
    if (number % 50 == 0) {
      events.add(new Event(DOT_NET, 9, 10, thread, 0, List.of("Reason", 1)));
      events.add(new Event(DOT_NET, 1, 1, thread, 0, count));
      events.add(new Event(DOT_NET, 2, 2, thread, 0, count.subList(0, 4)));
      events.add(new Event(DOT_NET, 3, 132, thread, 0, List.of()));
    }
    return events;
  }

  private void writeHeader(OutputStream out) throws IOException {
    if (container == Container.ETL) {
      ByteBuffer first = emptyBuffer();
      int at = BUFFER_HEADER_BYTES;
      first.putInt(at, 0xC0020002).putInt(at + 4, 0x140).putInt(at + 0x20, BUFFER_BYTES);
      first.putLong(at + 0x120, 10_000_000).putLong(at + 0x128, START_FILETIME);
      flush(out, first.position(at + 0x140));
    } else if (container == Container.CSV) {
      out.write(
          ("Event Name,Type,Event ID,Version,Channel,Level,Opcode,Task,Keyword,PID,TID,"
                  + "Processor Number,Instance ID,Parent Instance ID,Activity ID,"
                  + "Related Activity ID,Clock-Time,Kernel(ms),User(ms),User Data\r\n")
              .getBytes(UTF_8));
    }
  }

  private static void append(OutputStream out, ByteBuffer buffer, Event event, long ticks)
      throws IOException {
    if (buffer.remaining() < 256) {
      flush(out, buffer);
    }
    int at = buffer.position();
    long high = event.provider.guid.getMostSignificantBits();
    buffer.putInt(0xC0130000).putInt(0).putInt(event.thread).putInt(4242).putLong(ticks);
    buffer.putInt((int) (high >> 32)).putShort((short) (high >> 16)).putShort((short) high);
    buffer.putLong(Long.reverseBytes(event.provider.guid.getLeastSignificantBits()));
    buffer.putShort((short) event.id).putInt(event.opcode << 24 | 1).putShort((short) 1);
    buffer.putLong(at + 0x48, event.activity).position(at + EVENT_HEADER_BYTES);
    for (int i = 1; i < event.fields.size(); i += 2) {
      Object value = event.fields.get(i);
      if (value instanceof Long wide) {
        buffer.putLong(wide);
      } else if (value instanceof Number number) {
        buffer.putInt(number.intValue());
      } else {
        buffer.put((value + "\0").getBytes(UTF_8));
      }
    }
    buffer.putShort(at, (short) (buffer.position() - at)).position((buffer.position() + 7) & ~7);
  }

  private static ByteBuffer emptyBuffer() {
    return ByteBuffer.allocate(BUFFER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .position(BUFFER_HEADER_BYTES);
  }

  private static void flush(OutputStream out, ByteBuffer buffer) throws IOException {
    if (buffer.position() > BUFFER_HEADER_BYTES) {
      byte[] bytes = new byte[BUFFER_BYTES];
      buffer.putInt(0, BUFFER_BYTES).putInt(0x30, buffer.position()).get(0, bytes);
      out.write(bytes);
      buffer.put(0, new byte[BUFFER_BYTES]).position(BUFFER_HEADER_BYTES);
    }
  }

  private static String xml(Event event, long ticks) {
    StringBuilder data = new StringBuilder();
    for (int i = 0; i < event.fields.size(); i += 2) {
      data.append(
          "\t\t<Data Name=\"%s\">%8s</Data>\n"
              .formatted(event.fields.get(i), event.fields.get(i + 1)));
    }
    return """
        <Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event">
        \t<System>
        \t\t<Provider Name="%s" Guid="{%s}" />
        \t\t<EventID>%d</EventID>
        \t\t<Version>1</Version>
        \t\t<Level>4</Level>
        \t\t<Task>1</Task>
        \t\t<Opcode>%d</Opcode>
        \t\t<Keywords>0x1</Keywords>
        \t\t<TimeCreated SystemTime="%s" />
        \t\t<Correlation ActivityID="{%s}" />
        \t\t<Execution ProcessID="4242" ThreadID="%d" ProcessorID="0" KernelTime="15" UserTime="0" />
        \t\t<Channel />
        \t\t<Computer />
        \t</System>
        \t<EventData>
        %s\t</EventData>
        </Event>
        """
        .formatted(
            event.provider.name,
            event.provider.guid,
            event.id,
            event.opcode,
            START.plusNanos(ticks * 100),
            new UUID(0, event.activity),
            event.thread,
            data);
  }

  private static String csv(Event event, long ticks) {
    StringBuilder row =
        new StringBuilder(
            "%12s, %10s, %12d, %10d, %10d, %10d, %10d, %10d, 0x%016X, 0x%08X, 0x%08X, %20d, %12s, %20s,   {%s}, %40s, %20d, %10d, %10d"
                .formatted(
                    event.provider.name,
                    "Info ",
                    event.id,
                    1,
                    0,
                    4,
                    event.opcode,
                    1,
                    1,
                    4242,
                    event.thread,
                    0,
                    "",
                    "",
                    new UUID(0, event.activity),
                    "",
                    START_FILETIME + ticks,
                    15,
                    0));
    for (int i = 1; i < event.fields.size(); i += 2) {
      Object value = event.fields.get(i);
      row.append(value instanceof String ? ", \"" + value + "\"" : ", %8s".formatted(value));
    }
    return row.append("\r\n").toString();
  }
}
