package dev.holdup.producer.watch;

import dev.holdup.event.Task;
import dev.holdup.event.TraceEvent;
import dev.holdup.producer.publish.BatchTransport;
import dev.holdup.wire.AvroInput;
import dev.holdup.wire.BatchHead;
import dev.holdup.wire.Interner;
import dev.holdup.wire.TraceBatchCodec;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what would go to Kafka. */
final class DecodingTransport implements BatchTransport {
  final List<BatchHead> heads = new CopyOnWriteArrayList<>();
  private final List<TraceEvent> events = new CopyOnWriteArrayList<>();
  private final TraceBatchCodec codec = new TraceBatchCodec(new Interner(1024));

  @Override
  public void send(Task task, String sourceId, BatchHead head, byte[] body) {
    events.addAll(codec.readEvents(new AvroInput(body, 0), 0).events());
    heads.add(head);
  }

  <T extends TraceEvent> List<T> eventsOf(Class<T> type, String threadName) {
    return events.stream()
        .filter(event -> type.isInstance(event) && event.thread().name().matches(threadName))
        .map(type::cast)
        .toList();
  }
}
