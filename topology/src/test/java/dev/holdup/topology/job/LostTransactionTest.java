package dev.holdup.topology.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class LostTransactionTest {
  @Test
  void aCommitThatCameTooLateIsWorthAnotherTry() {
    Throwable late = new StreamsException("commit", new InvalidTxnStateException("aborted"));

    assertThat(LostTransaction.explains(late)).isTrue();
  }

  @Test
  void aFailureThatWouldRepeatIsNot() {
    Throwable tooLarge = new StreamsException("send", new RecordTooLargeException("too large"));

    assertThat(LostTransaction.explains(tooLarge)).isFalse();
  }
}
