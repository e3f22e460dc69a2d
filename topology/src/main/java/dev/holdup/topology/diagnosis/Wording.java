package dev.holdup.topology.diagnosis;

import dev.holdup.avro.DeadlockEdge;
import dev.holdup.avro.store.diagnosis.Cause;
import dev.holdup.avro.store.diagnosis.Doing;
import dev.holdup.avro.store.diagnosis.Finding;
import dev.holdup.avro.store.diagnosis.Hold;
import dev.holdup.avro.store.diagnosis.Place;
import dev.holdup.topology.rules.DurationText;
import dev.holdup.topology.sites.Frames;
import dev.holdup.topology.sites.Trait;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The sentences of diagnoses. */
final class Wording {
  private static final int MAX_TOLD_EDGES = 4;

  private static final Pattern VERB = Pattern.compile("^(\\w+)s\\b");

  private Wording() {}

  static String summary(Episode episode) {
    if (episode.isOfWholeProcess()) {
      int threads = Roots.threadsIn(episode.all);
      List<String> sites = episode.root().getFrames();
      return episode.worst().getRemark()
          + (sites.isEmpty() ? "" : "; most is allocated in " + Frames.withoutPackage(sites.get(0)))
          + (threads == 0 ? "" : "; " + count(threads, "waits", "wait") + " as a result")
          + episode
              .deadlockedPool()
              .map(
                  part ->
                      ". Tasks piled up meanwhile, and more CPU will not free them now. "
                          + part.root().getAwaited())
              .orElse("");
    }
    Episode.Step first = episode.path.get(0);
    Finding worst = first.finding();
    int threads = Roots.threadsIn(List.of(worst));

    StringBuilder text = new StringBuilder();
    if (episode.doing() == Doing.DEADLOCK) {
      text.append(episode.root().getAwaited());
      if (episode.path.size() > 1) {
        text.append("; ")
            .append(count(threads, "waits", "wait"))
            .append(" behind that for ")
            .append(awaited(first.waiters().getPlace()))
            .append(where(first.waiters().getPlace()));
      }
    } else {
      boolean moment = worst.getMoment();
      String who =
          threads == 1
              ? first.waiters().getThread().replaceFirst("^virtual thread$", "A virtual thread")
              : many(threads);
      text.append(moment ? "At one moment, " : "").append(who).append(' ');
      String does =
          does(first.waiters().getPlace(), Episode.isOwnRoot(first) ? episode.target() : "");
      text.append(threads == 1 ? does : plural(does)).append(moment ? "" : length(worst));
      episode.path.forEach(step -> text.append(onward(step)));
    }
    episode.own.stream()
        .filter(finding -> !finding.getRemark().isEmpty())
        .findFirst()
        .ifPresent(finding -> text.append("; ").append(finding.getRemark()));
    return text + elsewhere(episode);
  }

  /** The other resources behind the same root. */
  private static String elsewhere(Episode episode) {
    List<Finding> told = episode.path.stream().map(Episode.Step::finding).toList();
    List<Finding> others =
        episode.own.stream()
            .filter(
                finding ->
                    Tally.isAlarmed(finding)
                        && told.stream().noneMatch(step -> step.getKey() == finding.getKey()))
            .filter(
                finding ->
                    episode.doing() != Doing.DEADLOCK
                        && finding.getWaiters().stream()
                            .anyMatch(
                                waiters ->
                                    waiters.getPlace().getRoot() != episode.root().getRoot()))
            .toList();
    return others.isEmpty()
        ? ""
        : "; "
            + count(Roots.threadsIn(others), "waits", "wait")
            + " behind it at "
            + (others.size() == 1 ? "another place" : others.size() + " other places");
  }

  static String count(long threads, String singular, String plural) {
    return threads == 1 ? "1 thread " + singular : many(threads) + " " + plural;
  }

  private static String many(long threads) {
    return String.format(Locale.ROOT, "%,d threads", threads);
  }

  private static String plural(String does) {
    return does.startsWith("is ")
        ? "are" + does.substring(2)
        : VERB.matcher(does).replaceFirst("$1");
  }

  private static String length(Finding finding) {
    return finding.getWorstNanos() == 0
        ? ""
        : (finding.getWorstUnfinished() ? " (for at least " : " (for up to ")
            + DurationText.of(finding.getWorstNanos())
            + ")";
  }

  /** What follows "waits for X": its holder, and what that does. */
  private static String onward(Episode.Step step) {
    Place place = step.waiters().getPlace();
    Cause cause = step.cause();
    if (cause == null) {
      String owner = step.finding().getOwner();
      List<String> held = step.finding().getOwnerFrames();
      return where(place)
          + (owner.isEmpty()
              ? unknownHolder(place)
              : "; "
                  + owner
                  + " holds it"
                  + (held.isEmpty() ? "" : " in " + Frames.withoutPackage(held.get(0))));
    }
    if (cause.getOfCarriers()) {
      return where(place) + ", behind a pinned thread that " + does(cause.getPlace(), "");
    }
    if (Episode.isOwnRoot(step)) {
      return where(cause.getPlace());
    }

    String holder =
        switch (place.getHold()) {
          case POOL -> ", whose borrower";
          case QUEUE -> ", whose consumer";
          case LOADER -> ", whose loader";
          case CLASS_INIT -> ", whose initialiser";
          case FUTURE, LATCH -> ", whose task";
          case PINNED -> ", while it";
          default -> ", whose holder";
        };
    return holder
        + (cause.getObserved() ? " " : " probably ")
        + does(cause.getPlace(), cause.getTarget())
        + (cause.getNext() == 0 ? where(cause.getPlace()) : "");
  }

  private static String unknownHolder(Place place) {
    return switch (place.getHold()) {
      case POOL -> "; no borrower was seen at work, so look for a leak";
      case MONITOR, LOCK, PERMIT -> "; its holder is not known";
      default -> "";
    };
  }

  /** The first frame is often a helper, so its caller is named too. */
  private static String where(Place place) {
    List<String> frames = place.getFrames();
    return frames.isEmpty()
        ? ""
        : " in "
            + Frames.withoutPackage(frames.get(0))
            + (frames.size() < 2 ? "" : ", called from " + Frames.withoutPackage(frames.get(1)));
  }

  /** What one thread at this place does, such as "reads from pricing:8080". */
  static String does(Place place, String target) {
    if (place.getHold() == Hold.PINNED) {
      return "is pinned to a carrier thread"
          + (place.getAwaited().equals("carrier thread")
              ? ""
              : " by \"" + place.getAwaited() + "\"");
    }
    return switch (place.getDoing()) {
      case SOCKET, FILE -> {
        String what =
            !target.isEmpty() ? target : place.getDoing() == Doing.SOCKET ? "a socket" : "a file";
        yield place.getAwaited().matches("reads from|writes to")
            ? place.getAwaited() + " " + what
            : "waits for an answer from " + (target.isEmpty() ? "another service" : target);
      }
      case SLEEP -> "sleeps";
      case RUNNING -> "computes";
      default -> "waits for " + awaited(place);
    };
  }

  static String awaited(Place place) {
    return place.getHold() == Hold.CARRIER
        ? "a pinned virtual thread"
        : place.getHold() == Hold.AWAIT
                || place.getHold() == Hold.IDLE
                || place.getAwaited().isEmpty()
            ? "a signal"
            : place.getAwaited();
  }

  /** A family without the separator before its numbers. */
  static String family(String name) {
    return name.replaceFirst("[-_ #.]+$", "");
  }

  static String cycle(List<DeadlockEdge> edges, int threads, boolean observed) {
    return (observed ? "Deadlock: " : "Deadlock, probably: ")
        + edges.stream()
            .limit(MAX_TOLD_EDGES)
            .map(
                edge ->
                    edge.getThread()
                        + " waits"
                        + (edge.getStack().isEmpty()
                            ? ""
                            : " in " + Frames.withoutPackage(edge.getStack().get(0)))
                        + " for "
                        + edge.getLockClass()
                        + ", which "
                        + edge.getOwner()
                        + " has")
            .collect(Collectors.joining(", and "))
        + (threads > MAX_TOLD_EDGES
            ? ", and so on through " + (threads - MAX_TOLD_EDGES) + " more of its " + many(threads)
            : "");
  }

  static String waitsForItself(Stay stay, String pool, int threads) {
    if (stay.has(Trait.CARRIER) || stay.has(Trait.PINNED)) {
      return "Deadlock, probably: every carrier thread of "
          + pool
          + " is pinned"
          + where(stay.place())
          + ", so no virtual thread can run";
    }
    String who =
        stay.has(Trait.EVENT_LOOP)
            ? "the event loop " + pool + " waits"
            : threads == 1
                ? "a worker of " + pool + " waits"
                : "all " + threads + " workers of " + pool + " wait";
    return "Deadlock, probably: "
        + who
        + where(stay.place())
        + ", for work that is queued behind "
        + (threads == 1 ? "it" : "them");
  }
}
