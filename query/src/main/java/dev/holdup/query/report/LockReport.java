package dev.holdup.query.report;

import dev.holdup.topology.aggregate.LockTotals;
import dev.holdup.topology.aggregate.Table;
import dev.holdup.topology.store.SourceView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The waits for one lock at one site. The owners' shares and the unattributed time add up to {@code
 * waitNanos}.
 *
 * @param waiterStack the stack with the most waiting; given for the costliest locks only
 * @param ownerStack the known stack of a holder with the most blame; likewise
 */
public record LockReport(
    String lockClass,
    String site,
    long waits,
    long waitNanos,
    long maxNanos,
    long p50Nanos,
    long p99Nanos,
    List<Owner> owners,
    long unattributedNanos,
    List<String> waiterStack,
    List<String> ownerStack) {
  private static final int MAX_OWNERS = 1_000;
  private static final int LOCKS_WITH_STACKS = 10;

  public record Owner(String thread, long nanos) {}

  static List<LockReport> of(Totals totals, SourceView source) {
    Map<List<String>, String> waiterStacks = mainStacks(totals, Table.WAIT, "waiterStack");
    Map<List<String>, String> ownerStacks = mainStacks(totals, Table.BLAME, "ownerStack");
    List<LockReport> locks = new ArrayList<>();
    for (LockTotals lock : totals.cut("locks", LockTotals.of(totals.digest()).stream()).toList()) {
      Function<Map<List<String>, String>, List<String>> frames =
          stacks ->
              locks.size() < LOCKS_WITH_STACKS
                  ? source.stack(stacks.getOrDefault(List.of(lock.lockClass(), lock.site()), ""))
                  : List.of();
      Timing waits = Timing.of(lock.waits());
      locks.add(
          new LockReport(
              lock.lockClass(),
              lock.site(),
              waits.count(),
              waits.totalNanos(),
              waits.maxNanos(),
              waits.p50Nanos(),
              waits.p99Nanos(),
              lock.owners(MAX_OWNERS).stream()
                  .map(owner -> new Owner(owner.getThread(), owner.getNanos()))
                  .toList(),
              lock.unattributedNanos(),
              frames.apply(waiterStacks),
              frames.apply(ownerStacks)));
    }
    return locks;
  }

  private static Map<List<String>, String> mainStacks(
      Totals totals, Table table, String dimension) {
    Map<List<String>, String> stacks = new HashMap<>();
    for (Totals.Row row : totals.by(table, "lockClass", "site", dimension)) {
      if (!row.get(dimension).isEmpty()) {
        stacks.putIfAbsent(List.of(row.get("lockClass"), row.get("site")), row.get(dimension));
      }
    }
    return stacks;
  }
}
