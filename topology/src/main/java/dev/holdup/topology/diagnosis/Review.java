package dev.holdup.topology.diagnosis;

import static java.util.Objects.requireNonNull;

import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.Sighting;
import dev.holdup.avro.store.diagnosis.Trail;
import dev.holdup.avro.store.diagnosis.Waiters;
import dev.holdup.topology.rules.Breach;
import dev.holdup.topology.rules.Rule;
import dev.holdup.topology.rules.Subject;
import dev.holdup.topology.sites.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One look at all unfinished stays, at a tick or at the end of a dump. It groups them by what they
 * wait for, finds each group's holder, and raises alarms. If no thread is held up it changes
 * nothing, however many are parked in the application's code.
 */
final class Review {

  private static final int MAX_NAMED_THREADS = 32;

  /**
   * The stays behind one resource, longest first. It has a finding only once there is a reason to
   * keep one.
   */
  private static final class Group {
    final List<Stay> stays = new ArrayList<>();
    @Nullable Finding finding;
    boolean followed;
  }

  private final Lookout lookout;
  private final Trails trails;
  private final Judge judge;
  private final long nowNanos;
  private final boolean atDump;
  private final Map<Long, Stay> byThread = new LinkedHashMap<>();
  private final Map<Long, Group> groups = new LinkedHashMap<>();
  private final Map<Long, Group> groupOfThread = new HashMap<>();
  private final Map<String, List<Stay>> byFamily = new HashMap<>();
  private final Cycles cycles;
  private @Nullable Suspects suspects;
  private @Nullable CarrierShortage shortage;

  Review(Lookout lookout, long nowNanos, boolean atDump) {
    this.lookout = lookout;
    this.trails = lookout.trails();
    this.judge = lookout.judge();
    this.nowNanos = nowNanos;
    this.atDump = atDump;
    this.cycles = new Cycles(lookout);
  }

  void run() {
    trails.all().forEach(this::collect);
    shortage = CarrierShortage.among(byThread.values(), lookout.families(), nowNanos);
    byThread.values().forEach(this::group);
    groups.values().forEach(group -> group.stays.sort(Comparator.comparingLong(Stay::startNanos)));
    if (shortage != null) {
      followPinned(shortage);
    }
    for (Group group : groups.values()) {
      if (group.finding != null || deservesFinding(group)) {
        follow(group, false);
      }
    }
    cycles.find(byThread);
    groups.values().stream().filter(group -> group.followed).forEach(this::judge);
  }

  private void collect(Trail trail) {
    Sighting sighting = trail.getSighting();
    if (sighting == null
        || !(Lookout.isCurrent(sighting, nowNanos)
            || (atDump && sighting.getUntilNanos() == nowNanos))) {
      return;
    }
    Stay stay = lookout.provenStay(trail, sighting, nowNanos);
    byThread.put(trail.getThread(), stay);
    byFamily
        .computeIfAbsent(Families.nameOf(trail.getName()), unused -> new ArrayList<>())
        .add(stay);
  }

  private void group(Stay stay) {
    if (!requireNonNull(stay.trail().getSighting()).getMuted()
        && (stay.isAlwaysHeldUp() || stay.mayBeHeldUp() || stay.awaitsThread())) {
      Finding finding = stay.isAlwaysHeldUp() ? lookout.open(stay) : null;
      Stay leader = shortage == null ? stay : shortage.leaderOf(stay);
      Group group =
          groups.computeIfAbsent(
              finding == null ? leader.place().getResource() : finding.getKey(),
              unused -> new Group());
      group.finding = finding == null ? group.finding : finding;
      group.stays.add(stay);
      groupOfThread.put(stay.trail().getThread(), group);
    }
  }

  /** These go first, to tell the waits that they are behind from those that they prolong. */
  private void followPinned(CarrierShortage shortage) {
    Map<Group, Finding> pinned = new LinkedHashMap<>();
    shortage.pinningAll.stream()
        .map(stay -> groupOfThread.get(stay.trail().getThread()))
        .filter(Objects::nonNull)
        .forEach(group -> pinned.computeIfAbsent(group, unused -> follow(group, true)));
    pinned.entrySet().stream()
        .max(
            Comparator.comparingInt((Map.Entry<Group, Finding> each) -> each.getKey().stays.size())
                .thenComparing(each -> CarrierShortage.hasOtherCause(each.getValue())))
        .ifPresent(most -> shortage.remember(most.getValue(), lookout.families(), nowNanos));
    pinned.forEach(
        (group, finding) -> CarrierShortage.explains(lookout, finding, group.stays.get(0)));
  }

  private boolean deservesFinding(Group group) {
    Stay longest = group.stays.get(0);
    Finding existing = lookout.episodes().find(longest);
    Suspects.Suspect suspect =
        longest.awaitsThread() && longest.isOfInterest() && group.stays.size() >= Judge.CROWD
            ? suspects().of(longest)
            : null;
    boolean hasHolder =
        suspect != null
            && (!longest.awaitsSignal() || Suspects.provesHeldUp(longest, suspect.stay()));
    Judge.Explanation known =
        existing == null ? Judge.Explanation.NONE : Judge.Explanation.of(existing, longest);
    return longest.isOfInterest()
        && ((existing != null
                && Tally.isAlarmed(existing)
                && longest.durationNanos() >= Stay.SECOND_NANOS)
            || isOutage(group, hasHolder ? Judge.Explanation.HOLDER : known)
            || (atDump && hasHolder && longest.hold() == Hold.PERMIT)
            || heldUpInFullPool(group) > 0
            || (waitsForOwnPool(group) && suspects().of(longest) == null));
  }

  private boolean isOutage(Group group, Judge.Explanation explanation) {
    int crowd =
        (int)
            group.stays.stream().filter(stay -> stay.durationNanos() >= Stay.SECOND_NANOS).count();
    int longCrowd =
        (int) group.stays.stream().filter(stay -> judge.isLongStuck(stay.durationNanos())).count();
    return group.stays.get(0).isOfInterest()
        && judge.isOutage(group.stays.get(0), crowd, longCrowd, explanation);
  }

  /**
   * How many workers are held up, if their pool is full and this group has the most of them; else
   * 0.
   */
  private int heldUpInFullPool(Group group) {
    String family = Families.nameOf(group.stays.get(0).trail().getName());
    if (!judge.isFull(family, byFamily.getOrDefault(family, List.of()).size(), nowNanos)) {
      return 0;
    }
    Map<Group, Integer> shares = new LinkedHashMap<>();
    workers(family)
        .forEach(
            stay ->
                shares.merge(
                    requireNonNull(groupOfThread.get(stay.trail().getThread())), 1, Integer::sum));
    int heldUp = shares.values().stream().mapToInt(Integer::intValue).sum();
    return judge.isFull(family, heldUp, nowNanos)
            && Collections.max(shares.entrySet(), Map.Entry.comparingByValue()).getKey() == group
        ? heldUp
        : 0;
  }

  private Stream<Stay> workers(String family) {
    return byFamily.getOrDefault(family, List.of()).stream()
        .filter(
            stay ->
                groupOfThread.containsKey(stay.trail().getThread()) && judge.occupiesWorker(stay));
  }

  /** Whether no thread is left to run what these wait for, if that is a task of their own pool. */
  private boolean waitsForOwnPool(Group group) {
    Stay longest = group.stays.get(0);
    String family = Families.nameOf(longest.trail().getName());
    if (longest.has(Trait.EVENT_LOOP)) {
      return longest.hold() == Hold.FUTURE
          && !longest.timed()
          && judge.isLongStuck(longest.durationNanos());
    }
    List<Stay> members = byFamily.getOrDefault(family, List.of());
    int size = lookout.families().size(family);
    // One worker that waits for a future is too common, unless the future is an executor's.
    return size > 0
        && members.size() >= size
        && (longest.has(Trait.CARRIER) || !judge.hasRoom(family, nowNanos))
        && (size > 1
            || (Trait.EXECUTOR_FUTURE.in(longest.place().getInnerTraits())
                && !longest.has(Trait.SCHEDULED)
                && !longest.timed()
                && longest.durationNanos() > 0))
        && members.stream()
            .allMatch(
                stay ->
                    blocksWorker(stay, family)
                        && (judge.isLongStuck(stay.durationNanos())
                            || (atDump && stay.hold() == Hold.FUTURE)));
  }

  private boolean blocksWorker(Stay stay, String family) {
    if (stay.has(Trait.CARRIER)) {
      return stay.hold() == Hold.CARRIER || stay.awaitsThread();
    }
    if (!stay.has(Trait.WORKER) || stay.serves()) {
      return false;
    }
    boolean tookTasks = lookout.families().tookTasks(family);
    // Consumers that never end their one task may each await a long poll.
    boolean noLongPoll =
        tookTasks
            || atDump
            || stay.has(Trait.ASYNC_TASK)
            || Trait.EXECUTOR_FUTURE.in(stay.place().getInnerTraits())
            || judge.outlastsLongPolls(stay);
    return stay.hold() == Hold.FUTURE ? noLongPoll : stay.hold() == Hold.LATCH && tookTasks;
  }

  /**
   * Counts a group's time, and goes on to its holders. Returns its finding, if there is room for
   * one.
   */
  private @Nullable Finding follow(Group group, boolean isHolder) {
    if (group.followed) {
      return group.finding;
    }
    Finding finding = group.finding != null ? group.finding : lookout.open(group.stays.get(0));
    group.finding = finding;
    if (finding == null) {
      return null;
    }
    group.followed = true;
    IdentityHashMap<Waiters, Integer> atOnce = new IdentityHashMap<>();
    for (Stay stay : group.stays) {
      Waiters waiters = lookout.unfinished(finding, stay);
      Tally.atOnce(waiters, atOnce.merge(waiters, 1, Integer::sum));
    }
    finding.setPeak(Math.max(finding.getPeak(), group.stays.size()));
    Stay longest = group.stays.get(0);
    if (!isHolder && CarrierShortage.explains(lookout, finding, longest)) {
      return finding;
    }
    if (longest.hold() == Hold.CALL) {
      lookout.ownRoot(
          finding, longest, lookout.families().targetOf(longest.place()), Stay.SECOND_NANOS);
    } else if (!findHolders(group, finding)) {
      if (shortage != null && shortage.isDeadlockedBy(longest)) {
        cycles.waitsForItself(finding, longest, shortage.family(), group.stays.size());
      } else if (waitsForOwnPool(group)) {
        String family = Families.nameOf(longest.trail().getName());
        cycles.waitsForItself(finding, longest, family, group.stays.size());
      }
    }
    return finding;
  }

  /** Returns whether any was found. Each owner, and each place without one, is looked at once. */
  private boolean findHolders(Group group, Finding finding) {
    Map<Long, Optional<Suspects.Suspect>> known = new HashMap<>();
    boolean found = false;
    for (Stay stay : group.stays) {
      Sighting sighting = requireNonNull(stay.trail().getSighting());
      long key = sighting.getOwner() != 0 ? sighting.getOwner() : stay.place().getId();
      boolean isNew = !known.containsKey(key);
      if (isNew && known.size() < MAX_NAMED_THREADS && stay.awaitsThread()) {
        known.put(key, Optional.ofNullable(suspects().of(stay)));
      }
      Suspects.Suspect holder = known.getOrDefault(key, Optional.empty()).orElse(null);
      if (holder != null) {
        found = true;
        cycles.edge(stay, holder);
        if (isNew) {
          vote(finding, holder);
        }
      } else if (isNew && sighting.getOwner() != 0) {
        Tally.ownedBy(finding, sighting.getOwnerName());
      }
    }
    return found;
  }

  private void vote(Finding finding, Suspects.Suspect holder) {
    Stay stay = holder.stay();
    Group waitsIn = stay.awaitsThread() ? groupOfThread.get(stay.trail().getThread()) : null;
    Finding next = waitsIn == null ? null : follow(waitsIn, true);
    if (next == null || next.getKey() != finding.getKey()) {
      Tally.vote(
          finding,
          Tally.cause(
              next == null ? 0 : next.getKey(),
              stay.place(),
              lookout.families().targetOf(stay.place()),
              stay.trail().getName(),
              holder.observed(),
              holder.weightNanos(),
              stay.durationNanos()));
    }
  }

  private void judge(Group group) {
    Finding finding = requireNonNull(group.finding);
    Stay longest = group.stays.get(0);
    int heldUp = heldUpInFullPool(group);
    if (heldUp > 0) {
      long fromNanos =
          workers(Families.nameOf(longest.trail().getName()))
              .mapToLong(Stay::startNanos)
              .max()
              .orElseThrow();
      judge.full(finding, longest, heldUp, fromNanos, Math.max(fromNanos, longest.endNanos()));
    }
    if (shortage != null && CarrierShortage.mayBePinned(longest)) {
      finding.setRemark(shortage.remark());
    }
    judge.checkEventLoop(
        finding, longest, !finding.getRules().contains(Rule.EVENT_LOOP_BLOCKED.label()));
    if (longest.isAlwaysHeldUp()
        ? judge.isStuck(longest.durationNanos())
        : isOutage(group, Judge.Explanation.of(finding, longest))) {
      Tally.alarm(finding, longest.endNanos(), false);
    }
    if (Tally.isAlarmed(finding) && judge.isStuck(longest.durationNanos())) {
      Judge.escalate(finding, longest);
      // Waits for locks are reported from their samples, with their owners.
      if (longest.hold() != Hold.MONITOR && longest.hold() != Hold.LOCK) {
        reportStuck(finding, group);
      }
    }
  }

  private void reportStuck(Finding finding, Group group) {
    Stay longest = group.stays.get(0);
    boolean isNew = finding.getStuckSubject().isEmpty();
    if (isNew) {
      finding.setStuckSubject(longest.subject().name());
    }
    Breach breach =
        longest
            .breach(
                Rule.STUCK_THREAD,
                new Subject(finding.getStuckSubject(), longest.subject().what()),
                longest.durationNanos())
            .onAll(
                group.stays.stream()
                    .filter(stay -> judge.isStuck(stay.durationNanos()))
                    .limit(MAX_NAMED_THREADS)
                    .map(Stay::thread)
                    .toList())
            .counted(isNew);
    Tally.explains(finding, Rule.STUCK_THREAD, lookout.reporter().report(breach));
  }

  private Suspects suspects() {
    if (suspects == null) {
      suspects =
          new Suspects(
              trails,
              byThread,
              nowNanos,
              (one, other) ->
                  groupOfThread.get(one.trail().getThread())
                      == groupOfThread.get(other.trail().getThread()));
    }
    return suspects;
  }
}
