package dev.holdup.agent;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the virtual threads that a round samples: those that have been in one wait for a while,
 * and those that stay on their carriers. Each kind of wait has a quota, so that idle threads cannot
 * crowd out a deadlock, and the next round goes on where this one stopped.
 */
final class StandingVirtualThreads {
  private static final long LEAST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** Having its stack taken can cost a carrier this much. */
  private static final long STILL_CPU_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** A server has an idle thread in I/O, or on a queue, for each open connection. */
  private static final Map<Park.Awaited, Integer> QUOTAS =
      new EnumMap<>(
          Map.of(
              Park.Awaited.LOCK,
              200,
              Park.Awaited.MONITOR,
              200,
              Park.Awaited.OTHER_OBJECT,
              200,
              Park.Awaited.IO,
              50));

  /**
   * Since when a mounted thread has had this stack, and its carrier's CPU time at the last round.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Mount(
      StackTraceElement[] stack, long sinceNanoTime, long cpuNanos, boolean usedCpu) {}

  private final Hook hook;
  private final VirtualThreads threads;
  private final ParkTable table;
  private final Map<Park.Awaited, Integer> cursors = new EnumMap<>(Park.Awaited.class);

  /** Listed in the first round, when the hooks are in. */
  private @Nullable EarlierWaits earlier;

  private Map<Thread, Mount> mounts = Map.of();

  StandingVirtualThreads(Hook hook, VirtualThreads threads, ParkTable table) {
    this.hook = hook;
    this.threads = threads;
    this.table = table;
  }

  /** Takes the carrier of each mounted thread. */
  List<Thread> choose(Map<Thread, Thread> carriers) throws ReflectiveOperationException {
    long nanoTime = System.nanoTime();
    List<Thread> chosen = stillMounted(carriers, nanoTime);
    if (earlier == null) {
      earlier = new EarlierWaits(threads.all(), table);
    }
    for (Map.Entry<Park.Awaited, Integer> kind : QUOTAS.entrySet()) {
      Park.Awaited awaited = kind.getKey();
      int quota = kind.getValue();
      int hookedQuota = quota - Math.min(earlier.count(awaited), quota / 2);
      List<Thread> waiting = new ArrayList<>();
      int refusedSlot =
          table.offerVirtual(
              awaited,
              cursors.getOrDefault(awaited, 0),
              park ->
                  nanoTime - park.startNanoTime < LEAST_WAIT_NANOS
                      || (waiting.size() < hookedQuota && waiting.add(park.thread)));
      cursors.put(awaited, Math.max(0, refusedSlot));
      if (!earlier.take(awaited, quota - waiting.size(), waiting) || refusedSlot >= 0) {
        hook.overflows.incrementAndGet();
      }
      chosen.addAll(waiting);
    }
    return chosen;
  }

  /** For a sleep or an Object.wait, which no hook tells from the next one. */
  void forgetEarlierWait(Thread thread) {
    if (earlier != null) {
      earlier.forget(thread);
    }
  }

  private List<Thread> stillMounted(Map<Thread, Thread> carriers, long nanoTime) {
    List<Thread> still = new ArrayList<>();
    Map<Thread, Mount> next = new HashMap<>();
    carriers.forEach(
        (thread, carrier) -> {
          Mount before = mounts.get(thread);
          StackTraceElement[] stack = thread.getStackTrace();
          long cpuNanos = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier.getId());
          next.put(
              thread,
              before != null && Arrays.equals(before.stack(), stack)
                  ? new Mount(
                      stack,
                      before.sinceNanoTime(),
                      cpuNanos,
                      cpuNanos < 0 || cpuNanos - before.cpuNanos() > STILL_CPU_NANOS)
                  : new Mount(stack, nanoTime, cpuNanos, true));
          if (before != null) {
            still.add(thread);
          }
        });
    mounts = next;
    return still;
  }

  /** For how long it is known to have been where it is. */
  long nanosInPlace(Thread thread, @Nullable Park park) {
    long nanoTime = System.nanoTime();
    Mount mount = mounts.get(thread);
    if (park != null) {
      return nanoTime - park.startNanoTime;
    } else if (mount != null) {
      return nanoTime - mount.sinceNanoTime();
    }
    return earlier == null ? 0 : earlier.nanosWaited(thread);
  }

  /** A thread that stands in Java code and uses no CPU waits for another to initialise a class. */
  boolean awaitsClass(Thread thread) {
    Mount mount = mounts.get(thread);
    return mount != null
        && !mount.usedCpu()
        && mount.stack().length > 0
        && !mount.stack()[0].isNativeMethod();
  }
}
