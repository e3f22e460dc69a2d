package dev.holdup.agent;

/** A place in the JDK that calls the {@link Bridge}, with the current thread unless it says so. */
enum Point {
  /** With the thread that is about to be woken. */
  UNPARK("LockSupport.unpark"),
  /** With the timeout in nanoseconds, or 0. */
  BEFORE_PARK("the call of Unsafe.park in LockSupport"),
  AFTER_PARK("the call of Unsafe.park in LockSupport"),
  /** With the timeout too. */
  BEFORE_VIRTUAL_PARK("the call that parks a virtual thread in LockSupport"),
  AFTER_VIRTUAL_PARK("the call that parks a virtual thread in LockSupport"),
  PINNED("VirtualThread.parkOnCarrierThread"),
  /** This and the next two are with a virtual thread that is not mounted. */
  YIELDED("VirtualThread.afterYield"),
  UNBLOCKING("VirtualThread.unblock"),
  RESUBMITTING("the calls of VirtualThread.submitRunContinuation");

  final String place;

  Point(String place) {
    this.place = place;
  }
}
