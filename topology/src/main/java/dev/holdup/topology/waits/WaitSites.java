package dev.holdup.topology.waits;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.holdup.event.Stack;
import dev.holdup.topology.aggregate.SeriesKey;
import dev.holdup.topology.rules.ParkClass;
import dev.holdup.topology.rules.RuleSettings;
import dev.holdup.topology.rules.Subject;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the site and the park class of a wait, and remembers the answers. Not thread-safe. */
public final class WaitSites {
  private static final int MAX_REMEMBERED = 16_384;

  /** Connection pools are here because the code that borrows is what a reader wants to see. */
  private static final List<String> LIBRARY_PACKAGES =
      List.of(
          "java.",
          "javax.",
          "jdk.",
          "sun.",
          "com.sun.",
          "kotlin.",
          "scala.",
          "android.",
          "dalvik.",
          "com.android.internal.",
          "com.zaxxer.hikari.",
          "org.apache.commons.pool2.",
          "org.apache.commons.dbcp2.");

  private static final List<String> WAITING_MACHINERY =
      List.of(
          "jdk.internal.misc.Unsafe.",
          "sun.misc.Unsafe.",
          "java.util.concurrent.locks.",
          "java.util.concurrent.ForkJoinPool.managedBlock",
          "java.util.concurrent.ForkJoinPool.unmanagedBlock",
          "java.lang.Object.wait");
  private static final Pattern LINE = Pattern.compile(":-?\\d+");

  private final LongObjectHashMap<WaitSite> remembered = new LongObjectHashMap<>();
  private final List<String> libraryPackages;
  private final ParkClassifier classifier;

  public WaitSites(RuleSettings settings) {
    libraryPackages =
        Stream.concat(LIBRARY_PACKAGES.stream(), settings.libraryPackages().stream()).toList();
    classifier = new ParkClassifier(settings.parkPatterns());
  }

  WaitSite of(String lockClass, Stack stack) {
    long key = stack.id() + lockClass.hashCode();
    WaitSite known = remembered.get(key);
    if (known == null || known.stackId() != stack.id() || !known.lockClass().equals(lockClass)) {
      known = describe(lockClass, stack);
      if (remembered.size() == MAX_REMEMBERED) {
        remembered.clear();
      }
      remembered.put(key, known);
    }
    return known;
  }

  private WaitSite describe(String lockClass, Stack stack) {
    List<String> methods = stack.frames().stream().map(WaitSites::withoutLine).toList();
    String site =
        firstOutside(methods, libraryPackages)
            .or(() -> firstOutside(methods, WAITING_MACHINERY))
            .orElse("");
    String shortSite = site.substring(site.lastIndexOf('.', site.lastIndexOf('.') - 1) + 1);
    ParkClass parkClass = classifier.classify(lockClass, methods);
    // The blocker of these two is some condition or queue node, which tells a reader nothing.
    String awaited =
        switch (parkClass) {
          case BACK_PRESSURE -> "room in a queue";
          case POOL -> "a pooled connection";
          default -> shortLockClass(lockClass);
        };
    Subject subject = new Subject(join(lockClass, site), join(awaited, shortSite));
    return new WaitSite(
        lockClass,
        stack.id(),
        site,
        parkClass,
        subject,
        new SeriesKey(parkClass.label(), lockClass, site));
  }

  private static String withoutLine(String frame) {
    int colon = frame.lastIndexOf(':');
    return colon >= 0 && LINE.matcher(frame).region(colon, frame.length()).matches()
        ? frame.substring(0, colon)
        : frame;
  }

  private static Optional<String> firstOutside(List<String> methods, List<String> prefixes) {
    return methods.stream()
        .filter(method -> prefixes.stream().noneMatch(method::startsWith))
        .findFirst();
  }

  /**
   * The JDK parks on inner classes, such as ReentrantLock$NonfairSync; people know the outer one.
   */
  private static String shortLockClass(String lockClass) {
    return lockClass.startsWith("java.util.concurrent.")
        ? lockClass.substring(lockClass.lastIndexOf('.') + 1).replaceFirst("\\$\\w*Sync$", "")
        : lockClass;
  }

  private static String join(String lockClass, String site) {
    return lockClass.isEmpty()
        ? (site.isEmpty() ? "an unknown object" : site)
        : site.isEmpty() ? lockClass : lockClass + " in " + site;
  }
}
