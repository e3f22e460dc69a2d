package dev.holdup.topology.job;

/**
 * Decides when to commit ahead of the commit interval. Each commit writes every open window that
 * has changed, so a task with a backlog gets through it sooner with few commits, while one that
 * keeps up owes its alerts and answers at once.
 */
final class CommitPace {
  /** The commit interval, which applies during a backlog. */
  static final long BACKLOG_MILLIS = 2000;

  /** A record that has waited this long is part of a backlog. */
  private static final long BEHIND_MILLIS = 1000;

  private static final long KEEPING_UP_MILLIS = 80;
  private static final long NOTHING = Long.MAX_VALUE;

  private long firstUncommittedMillis = NOTHING;
  private boolean behind;

  void processed(long publishedMillis, long nowMillis) {
    firstUncommittedMillis = Math.min(firstUncommittedMillis, nowMillis);
    behind |= nowMillis - publishedMillis > BEHIND_MILLIS;
  }

  /** Call it at regular times: a backlog is over when no old record has come between two calls. */
  boolean isDue(long nowMillis) {
    boolean due = !behind && nowMillis - firstUncommittedMillis >= KEEPING_UP_MILLIS;
    behind = false;
    return due;
  }

  void committed() {
    firstUncommittedMillis = NOTHING;
  }
}
