package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.producer.read.CollectingSink;
import dev.holdup.producer.read.PairedSpans;
import dev.holdup.producer.read.TraceException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The container: buffers, clocks, compression, loss and damage. */
class EtwBinaryTest {
  private final EtlFile log = new EtlFile(EtlFile.SHOP);

  @Test
  void anEndInAnEarlierBufferThanItsBeginStillPairs() throws IOException {
    CollectingSink sink =
        log.event(9, 2).opcode(1, 2).nextBuffer(0).event(2, 1).opcode(1, 1).read();

    assertThat(Samples.spans(sink)).singleElement().asString().endsWith(" 7");
    assertThat(Instant.EPOCH.plusNanos(sink.events.get(0).timeNanos() + sink.wallClockOffsetNanos))
        .isEqualTo("2022-06-18T04:26:40.002Z");
  }

  @Test
  void aCycleCounterIsScaledByTheProcessorsSpeedWithoutOverflow() throws IOException {
    log.header().putInt(0x20 + 0x110, 3).putInt(0x20 + 0x34, 2000);
    long weekMillis = Duration.ofDays(7).toMillis();
    call(0, weekMillis * 200);

    assertThat(Samples.spans(log.read())).singleElement().asString().endsWith(" " + weekMillis);
  }

  @Test
  void lossesInTheHeaderAreGapsThatSpoilNoPair() throws IOException {
    log.header().putInt(0x20 + 0x30, 17).putInt(0x20 + 0x114, 2);
    call(0, 5);

    CollectingSink sink = log.read();

    assertThat(sink.eventsOf(Gap.class)).extracting(Gap::lostEvents).containsExactly(17L, 0L);
    assertThat(sink.counters).containsEntry("lostBuffers", 2L);
    assertThat(Samples.spans(sink)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 0x30, 0x48})
  void aDamagedBufferIsNamedAndTheOthersAreKept(int offset) throws IOException {
    call(0, 1).nextBuffer(0);
    call(2, 4).nextBuffer(0);
    byte[] bytes = call(5, 8).bytes();
    Arrays.fill(
        bytes, EtlFile.BUFFER_BYTES + offset, EtlFile.BUFFER_BYTES + offset + 4, (byte) 0x7F);

    CollectingSink sink = Samples.read(bytes);

    assertThat(new PairedSpans(sink.events).totalNanos(SpanKind.CALL))
        .isEqualTo(4 * EtlFile.MILLIS);
    assertThat(sink.damage).singleElement().asString().startsWith("the buffer at byte 8192");
    assertThat(sink.eventsOf(Gap.class)).hasSize(1);
  }

  @Test
  void aCutFileKeepsItsWholeRecordsAndUnusedSpaceIsNoDamage() throws IOException {
    call(0, 1);
    byte[] bytes = call(2, 4).bytes();

    CollectingSink cut = Samples.read(Arrays.copyOf(bytes, 600));

    assertThat(Samples.spans(cut)).hasSize(1);
    assertThat(cut.damage).containsExactly("the buffer at byte 0: the file ends inside it");
    assertThat(Samples.read(Arrays.copyOf(bytes, 4 * EtlFile.BUFFER_BYTES)).damage).isEmpty();
  }

  @Test
  void expandsLiteralsAndALongMatchThatOverlapsItself() throws TraceException {
    assertThat(expand("3f0000006162636465666768696a6b6c6d6e6f707172737475767778797a", 26))
        .isEqualTo("abcdefghijklmnopqrstuvwxyz");
    assertThat(expand("ffffff1f61626317000fff2601", 300)).isEqualTo("abc".repeat(100));
  }

  @Test
  void randomCompressedDataIsExpandedOrRefused() {
    Random random = new Random(1);
    int expanded = 0;
    for (int round = 0; round < 5000; round++) {
      byte[] in = HexFormat.of().parseHex("ffffff1f61626317000fff260117001700");
      in[random.nextInt(in.length)] = (byte) random.nextInt();
      in[random.nextInt(in.length)] = (byte) (random.nextInt(2) - 1);
      try {
        Xpress.expand(in, in.length - random.nextInt(6), new byte[300], 300);
        expanded++;
      } catch (TraceException refused) {
        assertThat(refused).hasMessageContaining("compressed data");
      }
    }
    assertThat(expanded).isBetween(1, 4999);
  }

  @Test
  void aLogThatExpandsWithoutEndIsStopped() throws IOException {
    int used = 16 << 20;
    byte[] padding =
        EtlFile.pack(
            0x7FFFFFFF, (byte) 0xFF, (short) 7, (byte) 15, (byte) 255, (short) 0, used - 0x48 - 4);
    byte[] buffer =
        EtlFile.pack(
            0x48 + padding.length, new byte[0x2C], used, (short) 0x40, new byte[0x12], padding);

    CollectingSink sink =
        Samples.read(
            EtlFile.pack(log.bytes(), EtlFile.pack(Collections.nCopies(1000, buffer).toArray())));

    assertThat(sink.damage).singleElement().asString().contains("500 times");
  }

  private EtlFile call(long fromMillis, long toMillis) {
    return log.event(fromMillis, 1).opcode(1, 1).event(toMillis, 2).opcode(1, 2);
  }

  private static String expand(String hex, int length) throws TraceException {
    byte[] in = HexFormat.of().parseHex(hex);
    byte[] out = new byte[length];
    Xpress.expand(in, in.length, out, length);
    return new String(out, UTF_8);
  }
}
