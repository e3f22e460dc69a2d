package dev.holdup.agent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TimeBudgetTest {
  private final TimeBudget budget = new TimeBudget(0);

  @Test
  void workOfEverySecondGoesOnAtFirstAndThenTakesTwoPartsInAThousand() {
    assertThat(millisWorked(0, 10)).isEqualTo(250);
    assertThat(millisWorked(10, 1010)).isBetween(2000L, 2050L);
  }

  @Test
  void aLongRestSavesNoMoreThanThereWasAtFirst() {
    millisWorked(0, 100);

    assertThat(millisWorked(100_000, 100_020)).isBetween(250L, 300L);
  }

  private long millisWorked(int fromSecond, int toSecond) {
    long millis = 0;
    for (int second = fromSecond; second < toSecond; second++) {
      if (budget.hasTimeAt(SECONDS.toNanos(second))) {
        budget.spend(MILLISECONDS.toNanos(25));
        millis += 25;
      }
    }
    return millis;
  }
}
