package dev.holdup.producer.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordSorterTest {
  private record Added(long time, long tieBreak, String text) {}

  @ParameterizedTest
  @ValueSource(longs = {20_000, Long.MAX_VALUE})
  void sortsStablyWhetherOrNotItSpills(long memoryBytes) throws IOException {
    Random random = new Random(1);
    List<Added> added = new ArrayList<>();
    List<String> drained = new ArrayList<>();
    try (RecordSorter sorter = new RecordSorter(memoryBytes)) {
      for (int i = 0; i < 3000; i++) {
        Added record =
            new Added(
                random.nextInt(100) - 50,
                random.nextInt(3) - 1,
                "record " + i + (i % 500 == 7 ? "x".repeat(70_000) : ""));
        added.add(record);
        sorter.add(record.time(), record.tieBreak(), record.text().getBytes(UTF_8));
      }
      sorter.drain((time, record) -> drained.add(time + new String(record, UTF_8)));
    }

    added.sort(Comparator.comparingLong(Added::time).thenComparingLong(Added::tieBreak));
    assertThat(drained)
        .isEqualTo(added.stream().map(record -> record.time() + record.text()).toList());
  }
}
