package dev.holdup.topology.job;

import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a transaction that the cluster gave up, as it does when a broker fails over for longer
 * than the transaction's timeout. Kafka Streams takes that for fatal at a commit, but a new thread
 * can go on from the commit before.
 */
final class LostTransaction {
  private LostTransaction() {}

  static boolean explains(@Nullable Throwable failure) {
    return failure instanceof InvalidTxnStateException
        || failure instanceof InvalidPidMappingException
        || failure instanceof TransactionAbortableException
        || (failure != null && explains(failure.getCause()));
  }
}
