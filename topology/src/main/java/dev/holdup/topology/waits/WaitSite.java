package dev.holdup.topology.waits;

import dev.holdup.avro.SpanKind;
import dev.holdup.topology.aggregate.SeriesKey;
import dev.holdup.topology.rules.ParkClass;
import dev.holdup.topology.rules.Subject;

/**
 * Where a thread waited, and for what.
 *
 * @param site the first application frame, without its line
 * @param parkClass what the wait is, if it is a park
 * @param parkRow its key in the table PARK
 */
record WaitSite(
    String lockClass,
    long stackId,
    String site,
    ParkClass parkClass,
    Subject subject,
    SeriesKey parkRow) {
  /** Whether a wait of this kind here is one for a lock. */
  boolean isLock(SpanKind kind) {
    return kind == SpanKind.MONITOR_ENTER
        || kind == SpanKind.NATIVE_LOCK
        || (kind == SpanKind.PARK && parkClass == ParkClass.LOCK);
  }
}
