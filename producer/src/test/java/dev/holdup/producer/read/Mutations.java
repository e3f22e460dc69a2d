package dev.holdup.producer.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;

/** Feeds a reader damaged copies of a file. It may refuse them, but only with a TraceException. */
public final class Mutations {
  private Mutations() {}

  /** Anything that takes a file, such as a manifest or a catalogue. */
  public interface Parser {
    void parse(byte[] content) throws IOException;
  }

  public static void assertSurvives(
      TraceFormat format, byte[] original, ReadOptions options, int rounds) {
    assertSurvives(
        original,
        rounds,
        mutant -> {
          format.recognises(new TraceInput("mutant", new ByteArrayInputStream(mutant)));
          CollectingSink.read(format, mutant, options);
        });
  }

  public static void assertSurvives(byte[] original, int rounds, Parser parser) {
    assertTimeoutPreemptively(
        Duration.ofMinutes(3),
        () -> {
          for (int seed = 0; seed < rounds; seed++) {
            byte[] mutant = mutate(original, new Random(seed * 7919L));
            try {
              parser.parse(mutant);
            } catch (TraceException refused) {
              assertThat(refused).message().isNotBlank();
            } catch (IOException | RuntimeException | Error e) {
              throw new AssertionError("mutation " + seed + " escaped as " + e, e);
            }
          }
        });
  }

  private static byte[] mutate(byte[] original, Random random) {
    byte[] bytes = original.clone();
    for (int edits = 1 + random.nextInt(8); edits > 0 && bytes.length > 1; edits--) {
      // Headers steer the most, so they get half of the edits.
      int at = random.nextInt(random.nextBoolean() ? Math.min(bytes.length, 512) : bytes.length);
      int length = Math.min(1 + random.nextInt(16), bytes.length - at);
      switch (random.nextInt(8)) {
        case 0 -> bytes = Arrays.copyOf(bytes, at + 1);
        case 1 -> Arrays.fill(bytes, at, at + length, (byte) 0xFF);
        case 2 -> Arrays.fill(bytes, at, at + length, (byte) 0);
        case 3 -> Arrays.fill(bytes, at, at + length, (byte) '9');
        case 4 ->
            System.arraycopy(bytes, random.nextInt(bytes.length - length + 1), bytes, at, length);
        default -> bytes[at] = (byte) random.nextInt(256);
      }
    }
    return bytes;
  }
}
