package dev.holdup.agent;

import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What happens at each {@link Point} of a park. It runs on the application's threads, and never
 * waits.
 *
 * <p>A park is in the JDK's event, or else in the agent's, or else in a sum. An idle worker's is in
 * neither of the agent's: a busy server has thousands a second, and each would cost a stack.
 */
final class Parks {
  /** A megabyte or two, with room for 100,000 parked threads. */
  private static final int TABLE_BITS = 18;

  final Hook wakers = new Hook("wakers");
  final Hook virtualParks = new Hook("virtual parks");
  final ParkTable table = new ParkTable(TABLE_BITS);
  private final BriefWakes briefWakes = new BriefWakes();
  private final LockOwners owners;
  private final PoolWorkers workers;
  private final WaitSums sums;
  private final LongPredicate isBelowJdkThreshold;
  private final WaitEventFactory<Events.Unpark> unparkEvents;
  private final WaitEventFactory<Events.ThreadPark> platformEvents;
  private final WaitEventFactory<Events.VirtualThreadPark> virtualEvents;

  Parks(
      LockOwners owners,
      PoolWorkers workers,
      WaitSums sums,
      LongPredicate isBelowJdkThreshold,
      LongUnaryOperator nanosToTicks) {
    this.owners = owners;
    this.workers = workers;
    this.sums = sums;
    this.isBelowJdkThreshold = isBelowJdkThreshold;
    unparkEvents = new WaitEventFactory<>(Events.Unpark::new, nanosToTicks);
    platformEvents = new WaitEventFactory<>(Events.ThreadPark::new, nanosToTicks);
    virtualEvents = new WaitEventFactory<>(Events.VirtualThreadPark::new, nanosToTicks);
    wakers.listenAt(Point.UNPARK, (target, unused) -> unparking(target));
    wakers.listenAt(Point.BEFORE_PARK, (thread, timeout) -> parking(thread, false, timeout));
    wakers.listenAt(Point.AFTER_PARK, (thread, unused) -> parked(thread));
    virtualParks.listenAt(
        Point.BEFORE_VIRTUAL_PARK, (thread, timeout) -> parking(thread, true, timeout));
    virtualParks.listenAt(Point.AFTER_VIRTUAL_PARK, (thread, unused) -> parked(thread));
    virtualParks.listenAt(Point.PINNED, (thread, unused) -> pinned(thread));
  }

  /** Runs the hooks once, so that no class has to be loaded in the middle of a lock's code. */
  void warmUp() {
    wakers.run(unparkEvents::warmUp);
    wakers.run(platformEvents::warmUp);
    virtualParks.run(virtualEvents::warmUp);
    Thread thread = Thread.currentThread();
    Object lock = new AbstractOwnableSynchronizer() {};
    LockSupport.setCurrentBlocker(lock);
    for (Hook hook : List.of(wakers, virtualParks)) {
      for (ObjLongConsumer<Thread> listener : hook.listeners.values()) {
        parking(thread, true, 0);
        listener.accept(thread, 0);
      }
    }
    table.remove(thread);
    LockSupport.setCurrentBlocker(null);
    owners.of(lock);
    workers.isIdle(thread, this);
    Park.Awaited.of(this);
    sums.warmUp();
  }

  private void parking(Thread thread, boolean isVirtual, long timeoutNanos) {
    Object blocker = LockSupport.getBlocker(thread);
    Park.Awaited awaited = Park.Awaited.of(blocker);
    if (!isVirtual && awaited == Park.Awaited.OTHER_OBJECT && workers.isIdle(thread, blocker)) {
      awaited = Park.Awaited.TASK;
    }
    if (!table.add(new Park(thread, awaited, isVirtual, timeoutNanos))) {
      (isVirtual ? virtualParks : wakers).overflows.incrementAndGet();
    }
  }

  private void pinned(Thread thread) {
    Park park = table.find(thread);
    if (park != null) {
      park.pinned = true;
    }
  }

  private void unparking(@Nullable Thread target) throws ReflectiveOperationException {
    Park park = target == null ? null : table.find(target);
    // With no blocker, a virtual thread is waiting for I/O, and its waker is the JDK's poller.
    Object blocker = park == null || park.woken ? null : LockSupport.getBlocker(park.thread);
    if (park != null && blocker != null) {
      recordWake(park, blocker, System.nanoTime());
    }
  }

  private void recordWake(Park park, Object blocker, long nanoTime)
      throws ReflectiveOperationException {
    park.woken = true;
    if (park.awaited == Park.Awaited.TASK
        && !isRecordedByJdk(park, nanoTime - park.startNanoTime)) {
      return;
    }
    Events.Unpark event = unparkEvents.endingAt(nanoTime, park);
    if (event == null) {
      if (park.awaited == Park.Awaited.LOCK && park.thread != Thread.currentThread()) {
        briefWakes.note(System.identityHashCode(blocker), nanoTime);
      }
    } else {
      event.target = park.thread;
      event.parkedClass = blocker.getClass();
      event.parkedHash = System.identityHashCode(blocker);
      event.owner = owners.of(blocker);
      event.sinceBriefWake = briefWakes.takeNanosSince(event.parkedHash, nanoTime);
      event.commit();
    }
  }

  private void parked(Thread thread) throws ReflectiveOperationException {
    Park park = table.remove(thread);
    // The JDK records the I/O for which a virtual thread parks with no blocker.
    if (park == null
        || park.awaited == Park.Awaited.TASK
        || (park.isVirtual && park.awaited == Park.Awaited.IO)) {
      return;
    }
    long nanoTime = System.nanoTime();
    Object blocker = LockSupport.getBlocker(thread);
    // A wait for a lock that ends with no waker has timed out, or was interrupted.
    if (!park.woken && park.awaited == Park.Awaited.LOCK && blocker != null) {
      recordWake(park, blocker, nanoTime);
    }
    long nanos = nanoTime - park.startNanoTime;
    Events.Parked event =
        park.isVirtual
            ? virtualEvents.endingAt(nanoTime, park)
            : platformEvents.endingAt(nanoTime, park);
    int weight = event != null ? 1 : sums.drawWeight(park.awaited, nanos);
    if (weight == 0 || isRecordedByJdk(park, nanos)) {
      return;
    }
    if (event != null) {
      event.parkedClass = blocker == null ? null : blocker.getClass();
      event.parkedHash = System.identityHashCode(blocker);
      event.timeout = park.timeoutNanos;
      event.commit();
    } else if (blocker != null) {
      sums.addPark(blocker, nanos, weight);
    }
  }

  private boolean isRecordedByJdk(Park park, long nanos) {
    return (!park.isVirtual || park.pinned) && !isBelowJdkThreshold.test(nanos);
  }
}
