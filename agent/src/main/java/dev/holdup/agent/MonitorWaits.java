package dev.holdup.agent;

import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;

/**
 * The waits of unmounted virtual threads for monitors, from JDK 24. No Java code of such a thread
 * runs as it blocks or resumes. So its carrier notes the start, and the JDK's one unblocking thread
 * records the end, just before it hands the waiter to the scheduler.
 */
final class MonitorWaits {
  /** A snapshot delays the waiter by some tens of microseconds. Waits beyond these are summed. */
  private static final int MAX_SNAPSHOTS_PER_SECOND = 200;

  private final Hook hook;
  private final ParkTable table;
  private final VirtualThreads threads;
  private final MonitorOwners owners;
  private final WaitSums sums;
  private final WaitEventFactory<Events.VirtualThreadMonitorEnter> events;
  private final StackTexts stacks = new StackTexts();
  private long secondStartNanoTime = System.nanoTime();
  private int snapshots;

  MonitorWaits(
      Hook hook,
      ParkTable table,
      VirtualThreads threads,
      MonitorOwners owners,
      WaitSums sums,
      LongUnaryOperator nanosToTicks) {
    events = new WaitEventFactory<>(Events.VirtualThreadMonitorEnter::new, nanosToTicks);
    this.hook = hook;
    this.table = table;
    this.threads = threads;
    this.owners = owners;
    this.sums = sums;
    hook.listenAt(Point.YIELDED, (thread, unused) -> yielded(thread));
    hook.listenAt(Point.UNBLOCKING, (thread, unused) -> unblocking(thread));
    hook.listenAt(Point.RESUBMITTING, (thread, unused) -> resubmitting(thread));
  }

  /** Runs the costly parts once, so that the scheduler's threads have no classes to load. */
  void warmUp() throws ReflectiveOperationException {
    Thread thread = Thread.currentThread();
    yielded(thread);
    events.warmUp();
    resubmitting(thread);
    Snapshot snapshot = threads.snapshot(thread);
    if (snapshot != null) {
      Park.Blockage.of(snapshot, StackTexts.of(snapshot.stack()));
    }
  }

  private void yielded(Thread thread) {
    if (thread.getState() == Thread.State.BLOCKED
        && !table.add(new Park(thread, Park.Awaited.MONITOR, true, 0))) {
      hook.overflows.incrementAndGet();
    }
  }

  /** This ends every wait, also one whose monitor came free before its thread had unmounted. */
  private void resubmitting(Thread thread) {
    Park park = table.find(thread);
    if (park != null && park.awaited == Park.Awaited.MONITOR) {
      table.remove(thread);
    }
  }

  private void unblocking(Thread thread) throws ReflectiveOperationException {
    Park park = table.find(thread);
    if (park == null || park.awaited != Park.Awaited.MONITOR || park.woken) {
      return;
    }
    park.woken = true;
    long nanoTime = System.nanoTime();
    if (nanoTime - secondStartNanoTime >= TimeUnit.SECONDS.toNanos(1)) {
      secondStartNanoTime = nanoTime;
      snapshots = 0;
      stacks.forget();
    }
    Events.VirtualThreadMonitorEnter event = events.endingAt(nanoTime, park);
    Park.Blockage blockage = null;
    if (event != null) {
      blockage = park.blockage;
      if (blockage == null && snapshots++ < MAX_SNAPSHOTS_PER_SECOND) {
        Snapshot snapshot = threads.snapshot(thread);
        blockage =
            snapshot == null ? null : Park.Blockage.of(snapshot, StackTexts.of(snapshot.stack()));
      } else if (snapshots == MAX_SNAPSHOTS_PER_SECOND + 1) {
        hook.overflows.incrementAndGet();
      }
    }
    if (event == null || blockage == null) {
      sums.addMonitorWait(nanoTime - park.startNanoTime);
      return;
    }
    event.waiter = thread;
    event.monitorClass = blockage.monitorClass();
    event.monitorHash = blockage.monitorHash();
    event.previousOwner = owners.takeOwner(blockage.monitorHash());
    stacks.put(blockage.frames(), event);
    event.commit();
  }
}
