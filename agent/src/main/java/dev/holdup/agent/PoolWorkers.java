package dev.holdup.agent;

import java.util.IdentityHashMap;
import java.util.concurrent.ForkJoinPool;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** Tells a hook, with no stack and no lock, whether a thread waits for its pool's next task. */
final class PoolWorkers implements FlightRecorderListener {
  private final LockOwners owners;

  /** Each thread's ThreadPoolExecutor.Worker. A map is never changed once it is here. */
  private volatile IdentityHashMap<Thread, Object> byThread = new IdentityHashMap<>();

  PoolWorkers(LockOwners owners) {
    this.owners = owners;
  }

  void replace(IdentityHashMap<Thread, Object> workers) {
    byThread = workers;
  }

  /** With no recording nothing would renew the map, which keeps pools alive. */
  @Override
  public void recordingStateChanged(Recording recording) {
    replace(new IdentityHashMap<>());
  }

  /** A worker is a lock, which its thread holds while it runs a task. */
  boolean isBusy(Object worker) {
    return owners.of(worker) != null;
  }

  boolean isIdle(Thread parked, @Nullable Object blocker) {
    Object worker = byThread.get(parked);
    return worker == null ? blocker instanceof ForkJoinPool : !isBusy(worker);
  }
}
