package dev.holdup.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ErrandTest {
  @Test
  @Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void workThatHangsHoldsNoCallerAndIsNotBegunTwice() throws InterruptedException {
    Semaphore begun = new Semaphore(0);
    Semaphore mayEnd = new Semaphore(0);
    Runnable work =
        () -> {
          begun.release();
          mayEnd.acquireUninterruptibly();
        };
    try (Errand errand = new Errand("errand under test", work)) {
      errand.start();
      errand.run();
      begun.acquire();
      errand.run();
      errand.run();
      mayEnd.release(3);
    }

    assertThat(begun.availablePermits()).isZero();
    assertThat(Thread.getAllStackTraces().keySet())
        .extracting(Thread::getName)
        .doesNotContain("errand under test");
  }
}
