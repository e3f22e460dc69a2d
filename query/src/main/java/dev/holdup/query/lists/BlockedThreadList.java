package dev.holdup.query.lists;

import dev.holdup.avro.store.StoredThread;
import dev.holdup.event.ThreadRef;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Sources;
import dev.holdup.topology.store.SourceView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Threads that were waiting for a lock when last seen, the longest wait first. */
public record BlockedThreadList(Sources sources, Range range, Slice slice)
    implements Listing<BlockedThreadList.BlockedThread> {
  /**
   * {@code owner} is "" if it is not known. {@code stuck} says that the rule stuck_thread has
   * fired.
   */
  public record BlockedThread(
      String source,
      boolean sourceEnded,
      String thread,
      String lockClass,
      String since,
      long blockedNanos,
      boolean stuck,
      List<String> stack,
      String owner,
      List<String> ownerStack) {}

  @Override
  public Comparator<BlockedThread> order() {
    return Comparator.comparingLong(BlockedThread::blockedNanos)
        .reversed()
        .thenComparing(BlockedThread::source)
        .thenComparing(BlockedThread::thread);
  }

  @Override
  public List<BlockedThread> itemsOf(SourceView source) {
    Map<String, List<String>> stacks = new HashMap<>();
    return source.blockedThreads().stream()
        .filter(blocked -> blocked.getSinceNanos() < range.toNanos())
        .map(
            blocked ->
                new BlockedThread(
                    source.info().getId(),
                    source.hasEnded(),
                    name(blocked.getThread()),
                    blocked.getLockClass(),
                    Json.time(blocked.getSinceNanos()),
                    source.toNanos() - blocked.getSinceNanos(),
                    blocked.getStuck(),
                    stacks.computeIfAbsent(blocked.getStack(), source::stack),
                    name(blocked.getOwner()),
                    stacks.computeIfAbsent(blocked.getOwnerStack(), source::stack)))
        .toList();
  }

  private static String name(StoredThread thread) {
    return new ThreadRef(thread.getProcessId(), thread.getThreadId(), thread.getName())
        .displayName();
  }
}
