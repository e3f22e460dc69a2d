package dev.holdup.topology.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPaceTest {
  private final CommitPace pace = new CommitPace();

  @Test
  void aTaskThatKeepsUpCommitsSoonAndOnlyOnce() {
    assertThat(pace.isDue(10_000)).isFalse();
    pace.processed(10_000, 10_005);
    assertThat(pace.isDue(10_020)).isFalse();
    assertThat(pace.isDue(10_100)).isTrue();
    pace.committed();
    assertThat(pace.isDue(10_500)).isFalse();
  }

  @Test
  void aBacklogWaitsUntilItIsOver() {
    pace.processed(0, 10_000);
    pace.processed(1, 10_200);
    assertThat(pace.isDue(10_200)).isFalse();
    assertThat(pace.isDue(10_220)).isTrue();
  }
}
