package dev.holdup.topology.job;

/**
 * Decides when to commit ahead of the commit interval. Each commit writes every open window that
 * has changed, which for a quiet source is far more than it sent. So a commit comes at once only if
 * somebody waits for it, and a task with a backlog gets through that first.
 */
final class CommitPace {
  /** The commit interval, which applies during a backlog. */
  static final long BACKLOG_MILLIS = 2000;

  /** A record that has waited this long is part of a backlog. */
  private static final long BEHIND_MILLIS = 1000;

  private static final long ROUTINE_MILLIS = 1000;

  /** Under a storm of alerts, more commits than this would cost the job half of its speed. */
  private static final long MIN_GAP_MILLIS = 150;

  private static final long NOTHING = Long.MAX_VALUE;

  private long firstUncommittedMillis = NOTHING;
  private long committedMillis;
  private boolean awaited;
  private boolean behind;

  void processed(long publishedMillis, long nowMillis) {
    firstUncommittedMillis = Math.min(firstUncommittedMillis, nowMillis);
    behind |= nowMillis - publishedMillis > BEHIND_MILLIS;
  }

  /** The next commit holds an alert, or a publisher waits for it. */
  void hurry() {
    awaited = true;
  }

  /** Call it at regular times: a backlog is over when no old record has come between two calls. */
  boolean isDue(long nowMillis) {
    boolean due =
        !behind
            && (awaited
                ? nowMillis - committedMillis >= MIN_GAP_MILLIS
                : nowMillis - firstUncommittedMillis >= ROUTINE_MILLIS);
    behind = false;
    return due;
  }

  void committed(long nowMillis) {
    firstUncommittedMillis = NOTHING;
    committedMillis = nowMillis;
    awaited = false;
  }
}
