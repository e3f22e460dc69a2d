package dev.holdup.producer.etw;

import java.util.List;
import java.util.function.Consumer;

/** How to read the payload of one kind of event, and what to publish for it. */
record Meaning(List<Field> fields, Consumer<EtwEvent> action) {
  /** Takes the fields in the notation of {@link Field#layout}. */
  static Meaning of(String fields, Consumer<EtwEvent> action) {
    return new Meaning(fields.isEmpty() ? List.of() : Field.layout(fields), action);
  }
}
