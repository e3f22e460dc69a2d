package dev.holdup.topology.aggregate;

import dev.holdup.event.ThreadRef;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.AvroOutput;
import dev.holdup.wire.Interner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes the Avro record {@code StoredDigest}. Not thread-safe. */
public final class DigestCodec {
  public static final int ALL_TABLES = -1;

  private final Interner interner;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final AvroOutput strings = new AvroOutput();
  private final AvroOutput rows = new AvroOutput();
  private final AvroOutput block = new AvroOutput();
  private final AvroOutput out = new AvroOutput();

  /** The time of the table's previous example. */
  private long previousNanos;

  public DigestCodec(Interner interner) {
    this.interner = interner;
  }

  public static int bits(Collection<Table> tables) {
    return tables.stream().mapToInt(table -> 1 << table.ordinal()).reduce(0, (a, b) -> a | b);
  }

  public byte[] write(byte[] prefix, long sequence, Digest digest) {
    out.clear();
    out.raw(prefix).number(sequence);
    for (Table table : Digest.TABLES) {
      Map<SeriesKey, Series> series = digest.rows(table);
      if (!series.isEmpty()) {
        indexes.clear();
        previousNanos = 0;
        strings.clear();
        rows.clear();
        block.clear();
        series.forEach(this::writeRow);
        block.number(table.ordinal()).array(indexes.size(), strings).array(series.size(), rows);
        out.sizedBlock(1, block);
      }
    }
    return out.number(0).toBytes();
  }

  private void writeRow(SeriesKey key, Series series) {
    rows.number(key.values.length);
    for (String value : key.values) {
      rows.number(indexOf(value));
    }
    rows.number(0).numbers(series.count(), series.total(), series.secondary(), series.max());
    series.distribution().write(rows);
    List<Example> examples = series.examples();
    if (!examples.isEmpty()) {
      rows.number(examples.size());
      for (int i = 0; i < examples.size(); i++) {
        Example example = examples.get(i);
        ThreadRef thread = example.thread();
        int name = indexOf(thread.name());
        int detail = indexOf(example.detail());
        rows.numbers(
                example.timeNanos() - previousNanos,
                example.value(),
                thread.processId(),
                thread.threadId())
            .number(name)
            .number(detail);
        previousNanos = example.timeNanos();
      }
    }
    rows.number(0);
  }

  private int indexOf(String value) {
    Integer index = indexes.get(value);
    if (index != null) {
      return index;
    }
    strings.string(value);
    indexes.put(value, indexes.size());
    return indexes.size() - 1;
  }

  /** Reads the first field. The input is then ready for {@link #mergeTables}. */
  public static long readSequence(AvroInput in) {
    return in.number();
  }

  /** Adds the tables whose bits are set to {@code target}. */
  public void mergeTables(AvroInput in, int tableBits, RowSink target) {
    while (in.number() != 0) {
      int blockBytes = in.integer();
      int blockEnd = in.position() + blockBytes;
      Table table = in.symbol(Digest.TABLES);
      if ((tableBits & 1 << table.ordinal()) == 0) {
        in.skipTo(blockEnd);
        continue;
      }
      previousNanos = 0;
      List<String> texts = new ArrayList<>();
      for (int count = in.block(); count > 0; count = in.block()) {
        for (int i = 0; i < count; i++) {
          texts.add(interner.read(in));
        }
      }
      for (int count = in.block(); count > 0; count = in.block()) {
        for (int i = 0; i < count; i++) {
          mergeRow(in, texts, table, target);
        }
      }
    }
  }

  private void mergeRow(AvroInput in, List<String> texts, Table table, RowSink target) {
    String[] values = new String[in.block()];
    for (int i = 0; i < values.length; i++) {
      values[i] = texts.get(in.integer());
    }
    in.block();
    RowSink.Row row = target.row(table, values);
    long rowCount = in.number();
    long total = in.number();
    long secondary = in.number();
    long max = in.number();
    if (row != null) {
      row.addSums(rowCount, total, secondary, max);
    }
    Distribution distribution = row == null ? null : row.distribution();
    if (distribution == null) {
      Distribution.skip(in);
    } else {
      distribution.mergeFrom(in);
    }
    for (int count = in.block(); count > 0; count = in.block()) {
      for (int i = 0; i < count; i++) {
        long timeNanos = previousNanos + in.number();
        previousNanos = timeNanos;
        long value = in.number();
        long processId = in.number();
        long threadId = in.number();
        int name = in.integer();
        int detail = in.integer();
        if (row != null && row.wantsExample(value)) {
          row.offer(
              new Example(
                  timeNanos,
                  value,
                  new ThreadRef(processId, threadId, texts.get(name)),
                  texts.get(detail)));
        }
      }
    }
  }
}
