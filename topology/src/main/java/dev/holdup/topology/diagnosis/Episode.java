package dev.holdup.topology.diagnosis;

import dev.holdup.avro.ChainLink;
import dev.holdup.avro.Evidence;
import dev.holdup.avro.Resolution;
import dev.holdup.avro.store.diagnosis.Cause;
import dev.holdup.avro.store.diagnosis.Doing;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.avro.store.diagnosis.Waiters;
import dev.holdup.event.Hashes;
import dev.holdup.topology.sites.Frames;
import dev.holdup.topology.sites.Places;
import dev.holdup.topology.sites.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The findings behind one root, followed from the worst of them. It can take in others that it
 * turns out to have caused.
 */
final class Episode {
  private static final int MAX_LINKS = 24;

  /** One finding on the way to the root, and what its holders did; null if that is not known. */
  record Step(Finding finding, @Nullable Cause cause) {
    Waiters waiters() {
      return Collections.max(finding.getWaiters(), Comparator.comparingLong(Waiters::getLostNanos));
    }
  }

  final int lane;
  final List<Finding> own;

  /** From the worst finding to the root. */
  final List<Step> path = new ArrayList<>();

  /** Its own findings, and those of its consequences. */
  final List<Finding> all = new ArrayList<>();

  /** The episodes in it, itself included. */
  final List<Episode> parts = new ArrayList<>(List.of(this));

  /** Findings too small for a diagnosis, whose incidents it explains. */
  final List<Finding> blips = new ArrayList<>();

  final Resolution resolution;
  final long resolvedNanos;
  private final Map<Long, Finding> byKey;
  private final Place root;
  private final Finding firstAlarmed;
  private final long firstNanos;

  /** At least one of the findings is alarmed. */
  Episode(int lane, List<Finding> findings, Resolution resolution, long endedNanos) {
    this.lane = lane;
    this.own = findings;
    this.resolution = resolution;
    all.addAll(findings);
    byKey = Roots.byKey(findings);
    resolvedNanos =
        resolution == Resolution.RECOVERED ? lastAlarmNanos() + Episodes.QUIET_NANOS : endedNanos;
    Finding worst =
        Collections.max(
            findings.stream().filter(Tally::isAlarmed).toList(),
            Comparator.comparingLong(Finding::getLostNanos)
                .thenComparingInt(finding -> Roots.threads(finding.getWaiters())));
    path.addAll(pathFrom(worst));
    root = findRoot();
    firstAlarmed =
        own.stream()
            .filter(Tally::isAlarmed)
            .min(
                Comparator.comparingLong(Finding::getAlarmNanos).thenComparingLong(Finding::getKey))
            .orElseThrow();
    firstNanos = own.stream().mapToLong(Finding::getFirstNanos).min().orElseThrow();
  }

  private List<Step> pathFrom(Finding worst) {
    List<Step> steps = new ArrayList<>();
    Map<Long, Finding> ahead = new HashMap<>(byKey);
    for (Finding at = worst; at != null; ) {
      ahead.remove(at.getKey());
      Cause cause = Roots.causeOf(at, ahead);
      steps.add(new Step(at, cause));
      at = cause == null ? null : ahead.get(cause.getNext());
    }
    return steps;
  }

  Finding worst() {
    return path.get(0).finding();
  }

  Step last() {
    return path.get(path.size() - 1);
  }

  /** Where the root is not known, the last place that is. */
  Place root() {
    return root;
  }

  private Place findRoot() {
    Cause cause = last().cause();
    return cause != null
        ? cause.getPlace()
        : last().finding().getWaiters().isEmpty()
            ? Places.of(Hold.JVM, Doing.UNKNOWN, worst().getKey(), "", List.of())
            : last().waiters().getPlace();
  }

  /**
   * The same for episodes with one root. Where that is not known, the resource stands in for it.
   */
  long rootKey() {
    return last().cause() == null ? root.getResource() : root.getRoot();
  }

  List<String> frames() {
    List<String> owners = last().finding().getOwnerFrames();
    return last().cause() == null && !owners.isEmpty() ? owners : root.getFrames();
  }

  Doing doing() {
    return last().cause() == null ? Doing.UNKNOWN : root().getDoing();
  }

  String target() {
    Cause cause = last().cause();
    return cause == null ? "" : cause.getTarget();
  }

  /** A pool that it has left waiting for itself. */
  Optional<Episode> deadlockedPool() {
    return parts.stream()
        .filter(part -> part != this && isOfWholeProcess() && part.doing() == Doing.DEADLOCK)
        .findFirst();
  }

  /**
   * Consumers that take turns under a lock to wait for work are all as idle as the one whose turn
   * it is.
   */
  boolean takesTurnsToIdle() {
    Cause cause = last().cause();
    if (cause == null || path.size() > 1 || isOfWholeProcess()) {
      return false;
    }
    // Whoever brings the work ends a sleep or a call just before, and can outvote the holder.
    boolean onlyByTiming =
        !cause.getObserved()
            && Affinity.of(last().waiters().getPlace(), cause.getPlace()) < Affinity.STRONG;
    return (onlyByTiming ? worst().getCauses().stream() : Stream.of(cause))
        .map(Cause::getPlace)
        .anyMatch(holder -> holder.getHold() == Hold.AWAIT && hasItsTurn(holder));
  }

  private boolean hasItsTurn(Place holder) {
    return Stream.of(Trait.TAKING, Trait.SELECTING, Trait.LONG_POLL)
            .anyMatch(trait -> trait.in(holder.getInnerTraits()))
        && !Trait.REQUEST.in(holder.getTraits())
        && Frames.method(Tally.firstFrame(holder))
            .equals(Frames.method(Tally.firstFrame(last().waiters().getPlace())));
  }

  boolean isOfWholeProcess() {
    return worst().getWaiters().isEmpty();
  }

  boolean isObserved() {
    return path.stream().allMatch(step -> step.cause() == null || step.cause().getObserved());
  }

  long firstNanos() {
    return firstNanos;
  }

  long lastAlarmNanos() {
    return own.stream().mapToLong(Finding::getLastAlarmNanos).max().orElseThrow();
  }

  long lastNanos() {
    return own.stream()
        .filter(Tally::isAlarmed)
        .mapToLong(Finding::getLastNanos)
        .max()
        .orElseThrow();
  }

  /** The finding that raised the first alarm, which gives the diagnosis its id. */
  Finding firstAlarmed() {
    return firstAlarmed;
  }

  /**
   * The part that raised the first alarm. An id is made of that, so it stays when a better root is
   * found.
   */
  Episode firstPart() {
    return Collections.min(
        parts,
        Comparator.comparingLong((Episode part) -> part.firstAlarmed.getAlarmNanos())
            .thenComparingInt(part -> part.lane));
  }

  String id(String source) {
    Finding first = firstPart().firstAlarmed;
    return Hashes.shortId(
        Hashes.combine(Hashes.combine(Hashes.of(source), first.getKey()), first.getAlarmNanos()));
  }

  /** Changes whenever its diagnosis does, and is much cheaper to work out. */
  long fingerprint() {
    long hash = blips.stream().mapToInt(blip -> blip.getIncidents().size()).sum();
    for (Episode part : parts) {
      hash = Hashes.combine(Hashes.combine(hash, part.resolution.ordinal()), part.resolvedNanos);
      hash =
          Hashes.combine(
              Hashes.combine(hash, part.frames().hashCode()),
              part.last().cause() == null ? 0 : part.target().hashCode());
      for (Finding finding : part.own) {
        hash =
            Hashes.combine(
                Hashes.combine(hash, finding.getLostNanos()),
                finding.getLastNanos() + finding.getLastAlarmNanos());
        hash =
            Hashes.combine(
                hash, 2L * finding.getIncidents().size() + (finding.getCritical() ? 1 : 0));
      }
    }
    return hash;
  }

  void absorb(Episode other) {
    all.addAll(other.all);
    parts.addAll(other.parts);
  }

  /** Each place that waits, from those that nobody waits for, and then the roots. */
  List<ChainLink> chain() {
    Map<Long, Integer> depths = new HashMap<>();
    Map<Long, Cause> arrivals = new HashMap<>();
    Map<Long, Cause> roots = new LinkedHashMap<>();
    List<Finding> worstFirst =
        own.stream()
            .sorted(
                Comparator.comparing((Finding finding) -> finding.getKey() != worst().getKey())
                    .thenComparingLong(finding -> -finding.getLostNanos()))
            .toList();
    int rootDepth = 0;
    for (Finding finding : worstFirst) {
      List<Step> steps = pathFrom(finding);
      for (int depth = 0; depth < steps.size(); depth++) {
        Step step = steps.get(depth);
        Cause cause = step.cause();
        if (!isOwnRoot(step)) {
          depths.merge(step.finding().getKey(), depth, Math::max);
          rootDepth = Math.max(rootDepth, depth + 1);
        }
        if (cause != null) {
          (cause.getNext() == 0 ? roots : arrivals)
              .putIfAbsent(
                  cause.getNext() == 0 ? cause.getPlace().getRoot() : cause.getNext(), cause);
        }
      }
    }
    List<ChainLink> links = new ArrayList<>();
    for (Finding finding : isOfWholeProcess() ? all : worstFirst) {
      Cause arrival = arrivals.get(finding.getKey());
      for (Waiters waiters :
          depths.containsKey(finding.getKey()) || isOfWholeProcess()
              ? finding.getWaiters()
              : List.<Waiters>of()) {
        links.add(
            new ChainLink(
                Roots.threads(List.of(waiters)),
                waiters.getThread(),
                Wording.does(waiters.getPlace(), ""),
                waiters.getPlace().getFrames(),
                evidence(arrival == null || arrival.getObserved()),
                depths.getOrDefault(finding.getKey(), 0)));
      }
    }
    links.sort(Comparator.comparingInt(ChainLink::getDepth));
    links.subList(Math.min(links.size(), MAX_LINKS), links.size()).clear();
    for (Cause root :
        roots.values().stream()
            .filter(cause -> cause.getPlace().getDoing() != Doing.DEADLOCK && !isOfWholeProcess())
            .limit(MAX_LINKS)
            .toList()) {
      Finding calls = byKey.get(root.getPlace().getRoot());
      links.add(
          new ChainLink(
              calls == null ? 1 : Roots.threads(calls.getWaiters()),
              root.getThread(),
              Wording.does(root.getPlace(), root.getTarget()),
              root.getPlace().getFrames(),
              evidence(root.getObserved()),
              rootDepth));
    }
    Finding end = last().finding();
    if (last().cause() == null && !end.getOwnerFrames().isEmpty()) {
      links.add(
          new ChainLink(
              1, end.getOwner(), "holds it", end.getOwnerFrames(), Evidence.OBSERVED, rootDepth));
    }
    return links;
  }

  /** Whether its threads wait for no other, but are in a call themselves. */
  static boolean isOwnRoot(Step step) {
    return !step.finding().getWaiters().isEmpty()
        && step.cause() != null
        && !step.cause().getOfCarriers()
        && (step.waiters().getPlace().getHold() == Hold.CALL
            || step.waiters().getPlace().getHold() == Hold.RUNNING);
  }

  static Evidence evidence(boolean observed) {
    return observed ? Evidence.OBSERVED : Evidence.INFERRED;
  }
}
