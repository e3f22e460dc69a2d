package dev.holdup.cli;

import dev.holdup.event.Task;
import dev.holdup.producer.publish.BatchTransport;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.publish.SourceOptions;
import dev.holdup.wire.BatchHead;
import java.util.function.Consumer;

/** Stops an ingest at the first batch that Kafka does not take, so that it can be run again. */
record CheckedTransport(Publisher publisher, Consumer<String> beforeSource)
    implements BatchTransport {
  @Override
  public void starting(String sourceId, SourceOptions options) {
    beforeSource.accept(sourceId);
    publisher.starting(sourceId, options);
  }

  @Override
  public void send(Task task, String sourceId, BatchHead head, byte[] body) {
    publisher.throwIfFailed();
    publisher.send(task, sourceId, head, body);
  }
}
