package dev.holdup.kafka;

import java.util.Optional;
import java.util.UUID;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The part of a schema registry that Holdup uses. Implementations are thread-safe. */
public interface SchemaRegistry {
  /** The registry gave no answer that settles the question; asking again later may. */
  final class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UnavailableException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }

  int register(String subject, Schema schema);

  /** Empty if the registry says that it has no such schema. */
  Optional<Schema> byId(int id);

  Optional<Schema> byGuid(UUID guid);
}
