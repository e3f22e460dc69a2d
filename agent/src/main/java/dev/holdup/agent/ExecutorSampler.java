package dev.holdup.agent;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Records the state of each executor that has a thread. It reads a ThreadPoolExecutor's fields, as
 * its getters take the lock that adding a worker needs. Only the recorder's periodic thread calls
 * it.
 */
final class ExecutorSampler {
  private static final int MAX_POOLS = 256;
  private static final int ROUNDS_PER_IDLE_READING = 10;
  private static final long NO_QUEUE = -1;

  /** Counting the tasks that are due takes a copy of a scheduler's whole queue. */
  private static final int MAX_COPIED_TASKS = 10_000;

  private static final class History {
    final QueueAge age = new QueueAge();
    int idleRounds;
  }

  private final Hook hook;
  private final PoolWorkers workers;

  /** By identity hash, so that no pool is kept alive. */
  private Map<Integer, History> histories = Map.of();

  ExecutorSampler(Hook hook, PoolWorkers workers) {
    this.hook = hook;
    this.workers = workers;
  }

  void round() throws ReflectiveOperationException {
    PoolFinder finder = new PoolFinder(workers);
    Map<Integer, History> next = new HashMap<>();
    for (Map.Entry<Object, PoolFinder.Members> pool : finder.find().entrySet()) {
      if (next.size() == MAX_POOLS) {
        hook.overflows.incrementAndGet();
        break;
      }
      int key = System.identityHashCode(pool.getKey());
      History history = histories.containsKey(key) ? histories.get(key) : new History();
      next.put(key, history);
      Events.Executor event = new Events.Executor();
      event.worker = pool.getValue().thread();
      event.carriers = PlatformThreads.isCarrier(event.worker);
      if (pool.getKey() instanceof ForkJoinPool forkJoin) {
        readForkJoin(forkJoin, finder, history.age, event);
      } else {
        readThreadPool(pool.getKey(), pool.getValue(), finder, history.age, event);
      }
      boolean idle = event.busyWorkers == 0 && event.queuedTasks <= 0;
      if (!idle || history.idleRounds % ROUNDS_PER_IDLE_READING == 0) {
        event.commit();
      }
      history.idleRounds = idle ? history.idleRounds + 1 : 0;
    }
    histories = next;
  }

  /** A worker that has told the pool that it blocks is replaced, and does not count as busy. */
  private static void readForkJoin(
      ForkJoinPool pool, PoolFinder finder, QueueAge age, Events.Executor event)
      throws ReflectiveOperationException {
    event.workers = pool.getPoolSize();
    event.busyWorkers = pool.getActiveThreadCount();
    event.workerLimit = pool.getParallelism();
    event.queuedTasks = pool.getQueuedSubmissionCount() + pool.getQueuedTaskCount();
    long taken = 0;
    if (finder.field(ForkJoinPool.class, "queues").get(pool) instanceof Object[] queues) {
      for (Object queue : queues) {
        taken += queue == null ? 0 : finder.field(queue.getClass(), "base").getInt(queue);
      }
    }
    event.queuedFor = age.read(System.nanoTime(), taken, event.queuedTasks);
  }

  private void readThreadPool(
      Object pool,
      PoolFinder.Members members,
      PoolFinder finder,
      QueueAge age,
      Events.Executor event)
      throws ReflectiveOperationException {
    Class<?> workerType = members.workers().get(0).getClass();
    Class<?> type = finder.field(workerType, "this$0").getType();
    Field completed = finder.field(workerType, "completedTasks");
    long finished = finder.field(type, "completedTaskCount").getLong(pool);
    for (Object worker : members.workers()) {
      finished += completed.getLong(worker);
      event.busyWorkers += workers.isBusy(worker) ? 1 : 0;
    }
    event.workers = members.workers().size();

    BlockingQueue<?> queue = (BlockingQueue<?>) finder.field(type, "workQueue").get(pool);
    // The JDK's pool grows past its core size only once its queue is full. Tomcat's grows first.
    boolean queuesFirst = pool instanceof ThreadPoolExecutor && queue.remainingCapacity() > 0;
    int limit = finder.field(type, queuesFirst ? "corePoolSize" : "maximumPoolSize").getInt(pool);
    event.workerLimit = Math.max(limit, event.workers);
    if (queue instanceof SynchronousQueue) {
      event.queuedTasks = NO_QUEUE;
    } else if (pool instanceof ScheduledThreadPoolExecutor) {
      readDueTasks(queue, event);
    } else {
      event.queuedTasks = queue.size();
      event.queuedFor =
          age.read(System.nanoTime(), finished + event.busyWorkers, event.queuedTasks);
    }
  }

  /** A task whose time has not come is not waiting for a worker. */
  private void readDueTasks(BlockingQueue<?> queue, Events.Executor event) {
    event.queuedFor = overdueNanos(queue.peek());
    if (event.queuedFor > 0 && queue.size() > MAX_COPIED_TASKS) {
      hook.overflows.incrementAndGet();
      event.queuedTasks = 1;
    } else if (event.queuedFor > 0) {
      for (Object task : queue.toArray()) {
        event.queuedTasks += overdueNanos(task) > 0 ? 1 : 0;
      }
    }
  }

  private static long overdueNanos(@Nullable Object task) {
    return task instanceof Delayed delayed
        ? Math.max(0, -delayed.getDelay(TimeUnit.NANOSECONDS))
        : 0;
  }
}
