package dev.holdup.wire;

import dev.holdup.event.FinishedSpan;
import java.util.ArrayList;
import java.util.List;

/** Reads and writes the Avro record {@code SpanBatch}. */
public final class SpanBatchCodec {
  private SpanBatchCodec() {}

  public static void add(TableWriter batch, FinishedSpan span) {
    batch.span(span);
  }

  /** {@code body} comes from the writer that the spans were added to. */
  public static byte[] write(byte[] prefix, String source, byte[] body) {
    return new AvroOutput(body.length + 256).raw(prefix).string(source).raw(body).toBytes();
  }

  public static List<FinishedSpan> read(AvroInput record, Interner interner) {
    record.skipBytes();
    TableReader in = new TableReader(record.bytes, record.position, 0, interner);
    List<FinishedSpan> spans = new ArrayList<>();
    for (int count = in.block(); count > 0; count = in.block()) {
      for (int i = 0; i < count; i++) {
        spans.add(
            new FinishedSpan(
                in.time(),
                in.thread(),
                in.duration(),
                in.symbol(EventDecoder.SPAN_KINDS),
                in.string(),
                in.stack(),
                in.integer(),
                in.duration()));
      }
    }
    in.expectEnd();
    return spans;
  }
}
