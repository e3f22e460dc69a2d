package dev.holdup.topology.diagnosis;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.DeadlockEdge;
import dev.holdup.avro.store.diagnosis.Doing;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.avro.store.diagnosis.Proof;
import dev.holdup.avro.store.diagnosis.Sighting;
import dev.holdup.event.Hashes;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.sites.Places;
import dev.holdup.topology.sites.Trait;
import dev.holdup.wire.Limits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Deadlocks among the stays of one {@link Review}: cycles through locks, class initialisers and
 * futures, and pools that wait for themselves.
 */
final class Cycles {
  private static final int MAX_EDGES = 16;
  private static final int MAX_FRAMES = 8;

  /** Nothing that a thread did before its cycle closed matters any more. */
  private static final long DECISIVE_NANOS = Limits.MAX_NUMBER / 1024;

  private final Lookout lookout;
  private final Map<Long, Suspects.Suspect> holders = new LinkedHashMap<>();

  Cycles(Lookout lookout) {
    this.lookout = lookout;
  }

  /**
   * A dump is one instant. Otherwise a cycle has to last: a timed attempt may be about to break it.
   */
  void edge(Stay waiter, Suspects.Suspect holder) {
    boolean inDump = requireNonNull(waiter.trail().getSighting()).getProof() == Proof.MOMENT;
    boolean certain = holder.observed() || waiter.hold() == Hold.CLASS_INIT;
    // The stages of a pipeline all wait for room, and their stacks do not say which comes first.
    if (!certain && waiter.hold() == Hold.QUEUE && holder.stay().hold() == Hold.QUEUE) {
      return;
    }
    if (certain
        ? (inDump && !waiter.timed()) || lookout.judge().isStuck(waiter.durationNanos())
        : lookout.judge().isLongStuck(waiter.durationNanos())) {
      holders.put(waiter.trail().getThread(), holder);
    }
  }

  void find(Map<Long, Stay> byThread) {
    Set<Long> visited = new HashSet<>();
    for (long start : holders.keySet()) {
      List<Long> path = new ArrayList<>();
      long at = start;
      while (holders.containsKey(at) && visited.add(at)) {
        path.add(at);
        at = requireNonNull(holders.get(at)).stay().trail().getThread();
      }
      int from = path.indexOf(at);
      if (from >= 0) {
        List<Long> members = path.subList(from, path.size());
        closed(
            members.stream().map(thread -> requireNonNull(byThread.get(thread))).toList(),
            members.stream().allMatch(thread -> requireNonNull(holders.get(thread)).observed()));
      }
    }
  }

  /**
   * Each stay waits for the next one's thread, and the last for the first's. Returns the finding of
   * the first.
   */
  @Nullable Finding closed(List<Stay> cycle, boolean observed) {
    List<DeadlockEdge> edges = new ArrayList<>();
    for (int i = 0; i < Math.min(cycle.size(), MAX_EDGES); i++) {
      Stay stay = cycle.get(i);
      Sighting sighting = stay.trail().getSighting();
      String awaited =
          sighting == null || sighting.getAwaitedClass().isEmpty()
              ? Wording.awaited(stay.place())
              : "the initialisation of " + sighting.getAwaitedClass();
      edges.add(
          new DeadlockEdge(
              stay.trail().getName(),
              awaited,
              cycle.get((i + 1) % cycle.size()).trail().getName(),
              stay.place().getFrames()));
    }
    // No thread is named, so that it is the same in every process with this bug.
    String subject =
        Limits.shorten(
            cycle.stream()
                .map(stay -> stay.subject().name())
                .distinct()
                .sorted()
                .collect(Collectors.joining(" and ")));
    List<String> frames =
        IntStream.range(0, MAX_FRAMES)
            .boxed()
            .flatMap(
                depth ->
                    edges.stream()
                        .map(DeadlockEdge::getStack)
                        .filter(stack -> depth < stack.size())
                        .map(stack -> stack.get(depth))
                        .sorted())
            .distinct()
            .limit(MAX_FRAMES)
            .toList();
    Place root =
        Places.of(
            Hold.LOCK,
            Doing.DEADLOCK,
            Hashes.of("cycle of " + subject),
            Wording.cycle(edges, cycle.size(), observed),
            frames);
    Finding first = null;
    for (Stay stay : cycle) {
      Finding finding = lookout.open(stay);
      if (finding != null) {
        Tally.vote(
            finding, Tally.cause(0, root, "", stay.trail().getName(), observed, DECISIVE_NANOS, 0));
        alarm(finding, stay);
        first = first == null ? finding : first;
      }
    }
    // Cycles of nothing but locks with known owners are reported from their samples.
    if (first != null
        && !(observed
            && cycle.stream()
                .allMatch(stay -> stay.hold() == Hold.MONITOR || stay.hold() == Hold.LOCK))) {
      report(first, subject, cycle, edges);
    }
    return first;
  }

  /** One dump only suggests this; the alarm then waits until nothing has contradicted it. */
  void waitsForItself(Finding finding, Stay stay, String family, int threads) {
    String pool = stay.has(Trait.EVENT_LOOP) ? stay.trail().getName() : Wording.family(family);
    Place root =
        Places.of(
            stay.hold(),
            Doing.DEADLOCK,
            Hashes.combine(finding.getKey(), 1),
            Wording.waitsForItself(stay, pool, threads),
            stay.place().getFrames());
    Tally.vote(
        finding, Tally.cause(0, root, "", stay.trail().getName(), false, Stay.SECOND_NANOS, 0));
    if (lookout.judge().isLongStuck(stay.durationNanos())) {
      alarm(finding, stay);
      report(
          finding,
          stay.subject().name(),
          List.of(stay),
          List.of(
              new DeadlockEdge(
                  stay.trail().getName(),
                  Wording.awaited(stay.place()),
                  pool,
                  stay.place().getFrames())));
    }
  }

  private void alarm(Finding finding, Stay stay) {
    if (lookout.reporter().thresholds().of(Rule.DEADLOCK).enabled()) {
      Tally.alarm(finding, stay.endNanos(), true);
    }
  }

  private void report(Finding finding, String subject, List<Stay> cycle, List<DeadlockEdge> edges) {
    boolean isNew = finding.getDeadlockSubject().isEmpty();
    if (isNew) {
      finding.setDeadlockSubject(subject);
    }
    long nanos = cycle.stream().mapToLong(Stay::durationNanos).min().orElseThrow();
    Breach breach =
        cycle
            .get(0)
            .breach(Rule.DEADLOCK, Subject.named(finding.getDeadlockSubject()), nanos)
            .inCycle(cycle.stream().limit(MAX_EDGES).map(Stay::thread).toList(), edges)
            .counted(isNew);
    Tally.explains(finding, Rule.DEADLOCK, lookout.reporter().report(breach));
  }
}
