package dev.holdup.topology.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPaceTest {
  private final CommitPace pace = new CommitPace();

  @Test
  void aTaskThatKeepsUpCommitsAfterASecondAndOnlyOnce() {
    assertThat(pace.isDue(10_000)).isFalse();
    pace.processed(10_000, 10_005);
    assertThat(pace.isDue(10_900)).isFalse();
    assertThat(pace.isDue(11_010)).isTrue();
    pace.committed(11_010);
    assertThat(pace.isDue(13_000)).isFalse();
  }

  @Test
  void anAlertIsCommittedAtOnceButAStormOfThemNotOneByOne() {
    pace.processed(10_000, 10_005);
    pace.hurry();
    assertThat(pace.isDue(10_006)).isTrue();
    pace.committed(10_010);
    pace.hurry();
    assertThat(pace.isDue(10_030)).isFalse();
    assertThat(pace.isDue(10_210)).isTrue();
  }

  @Test
  void aBacklogWaitsUntilItIsOver() {
    pace.processed(0, 10_000);
    pace.processed(1, 10_200);
    pace.hurry();
    assertThat(pace.isDue(10_200)).isFalse();
    assertThat(pace.isDue(10_220)).isTrue();
  }
}
