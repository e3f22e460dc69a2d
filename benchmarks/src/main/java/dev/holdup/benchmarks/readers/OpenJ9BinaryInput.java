package dev.holdup.benchmarks.readers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.openj9.OpenJ9Format;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.TraceFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** A streamed .trc of 32 threads, with method trace and catalogued entries, exits and events. */
final class OpenJ9BinaryInput implements ReaderInput {
  private static final int BUFFER_BYTES = 8192;
  private static final int DATA_OFFSET = 80;
  private static final int ROUND_BYTES = 400;
  private static final long START_MILLIS = 1_700_000_000_000L;
  private static final String CATALOG =
      """
      5.1
      shop.0 2 1 1 N Trc_dispatch_Entry " >dispatch flags=%zx"
      shop.1 0 1 1 N Trc_dispatch_call "  call handler: key=%zu handler=%p"
      shop.2 4 1 1 N Trc_dispatch_Exit " <dispatch"
      """;

  @Override
  public String name() {
    return "openj9-binary";
  }

  @Override
  public TraceFormat format() {
    return new OpenJ9Format();
  }

  @Override
  public ReadOptions write(Path file, long sizeBytes) throws IOException {
    Random random = new Random(1);
    byte[][] buffers = new byte[32][BUFFER_BYTES];
    int[] filled = new int[buffers.length];
    try (OutputStream out = Files.newOutputStream(file)) {
      out.write(header());
      for (long written = 0, micros = 1; written < sizeBytes; micros += 10) {
        int thread = random.nextInt(buffers.length);
        ByteBuffer buffer = ByteBuffer.wrap(buffers[thread]).order(ByteOrder.LITTLE_ENDIAN);
        if (filled[thread] == 0) {
          Arrays.fill(buffers[thread], (byte) 0);
          buffer.putLong(8, micros).putLong(32, thread + 1L).putInt(56, DATA_OFFSET);
          filled[thread] = DATA_OFFSET;
        }
        round(buffer.position(filled[thread]), (int) micros, random.nextInt(200));
        filled[thread] = buffer.position();
        if (buffer.remaining() < ROUND_BYTES) {
          buffer.putLong(0, micros).putLong(16, micros).putLong(24, START_MILLIS + micros / 1000);
          buffer.putInt(60, buffer.position() - 1);
          out.write(buffers[thread]);
          filled[thread] = 0;
          written += BUFFER_BYTES;
        }
      }
    }
    Path catalog = Files.writeString(file.resolveSibling("shop.dat"), CATALOG);
    return new ReadOptions("", List.of(), List.of(), List.of(catalog));
  }

  private static byte[] header() {
    byte[] header = new byte[96];
    ByteBuffer fields = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN);
    fields.put("UTTH".getBytes(UTF_8)).putInt(header.length).putInt(16, BUFFER_BYTES);
    fields.putInt(20, 0x12345678).putInt(24, 48);
    fields.putLong(48 + 24, START_MILLIS).putInt(48 + 32, 1).putInt(48 + 40, Long.BYTES);
    return header;
  }

  private static void round(ByteBuffer out, int micros, int name) {
    Runnable method =
        () -> {
          for (String part : List.of("shop/Orders", "post" + name, "(Ljava/lang/String;)V")) {
            out.putShort((short) part.length()).put(part.getBytes(UTF_8));
          }
        };
    entry(out, micros, "mt", 3, method);
    entry(out, micros + 1, "shop", 0, () -> out.putLong(1));
    entry(out, micros + 2, "shop", 1, () -> out.putLong(name).putLong(0x145a8db40000L + micros));
    entry(out, micros + 3, "shop", 2, () -> {});
    entry(out, micros + 4, "mt", 10, method);
  }

  private static void entry(
      ByteBuffer out, int micros, String component, int number, Runnable arguments) {
    int start = out.position();
    out.put((byte) 0).putShort(Short.reverseBytes((short) (number + 257))).putInt(micros);
    out.putInt(component.length()).put(component.getBytes(UTF_8));
    arguments.run();
    out.put((byte) (out.position() - start + 1));
  }
}
