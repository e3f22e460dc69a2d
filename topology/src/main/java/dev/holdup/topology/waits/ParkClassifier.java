package dev.holdup.topology.waits;

import dev.holdup.topology.rules.ParkClass;
import dev.holdup.topology.rules.RuleSettings;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Tells from a park's blocker class and stack what the thread was waiting for. The class alone is
 * ambiguous.
 */
final class ParkClassifier {
  private static final int MAX_REMEMBERED = 8192;

  // These frames never run the application's tasks, so they count wherever they are in the stack.
  private static final Pattern TIMER =
      Pattern.compile(
          "(DelayedWorkQueue|\\.DelayQueue)\\.(take|poll)$|DelayScheduler\\.loop$|VirtualThread\\.(sleepNanos|doSleepNanos)$");
  private static final Pattern WORKER_WAITING =
      Pattern.compile(
          "ThreadPoolExecutor\\.getTask$|ForkJoinPool\\.awaitWork$|\\.idleJobPoll$|ReservedThread\\.(reservedWait|waitForTask)$"
              + "|PoolThreadNode\\.park$|CoroutineScheduler\\$Worker\\.park$|EventExecutor\\.takeTask$|ReferenceQueue\\.remove$|WaitStrategy\\.waitFor$");
  private static final Pattern BORROWING =
      Pattern.compile(
          "ConcurrentBag\\.borrow$|ObjectPool\\.borrowObject$|ConnectionPool\\.(borrowConnection|handlerFromSharedCache)$"
              + "|DruidDataSource\\.(takeLast|pollLast)$|ConnPool\\.getPoolEntryBlocking$|ConcurrentPool\\.get$|BasicResourcePool\\.awaitAvailable$");

  // These count only in the innermost frames: further out, the thread is running something else for
  // them.
  private static final int INNERMOST_FRAMES = 10;
  private static final Pattern PUTTING =
      Pattern.compile(
          "(Queue|Deque)\\.(put|offer)(First|Last)?$|TransferQueue\\.(transfer|tryTransfer)$|SubmissionPublisher\\.submit$|BufferPool\\.allocate$");
  private static final Pattern TAKING =
      Pattern.compile("(Queue|Deque)\\.(take|poll)(First|Last)?$");
  private static final Pattern AWAITING_RESULT =
      Pattern.compile(
          "(FutureTask|ForkJoinTask)\\.awaitDone$|CompletableFuture\\.(waitingGet|timedGet)$|ForkJoinPool\\.awaitJoin$|CyclicBarrier\\.dowait$|Future\\.get$");
  private static final Pattern ACQUIRING =
      Pattern.compile("Lock\\.(lock|lockInterruptibly|tryLock)$");

  private static final Pattern LOCK_CLASS =
      Pattern.compile("Reentrant(ReadWrite)?Lock\\b|StampedLock\\b");
  private static final Pattern RESULT_CLASS =
      Pattern.compile("CompletableFuture|FutureTask|CountDownLatch|Phaser|ForkJoinTask");
  private static final Pattern IDLE_CLASS =
      Pattern.compile("ConditionObject$|ForkJoinPool$|SynchronousQueue|LinkedTransferQueue");

  private final List<RuleSettings.ParkPattern> userPatterns;

  private final IdentityHashMap<Pattern, Map<String, Boolean>> matches = new IdentityHashMap<>();

  ParkClassifier(List<RuleSettings.ParkPattern> userPatterns) {
    this.userPatterns = userPatterns;
  }

  ParkClass classify(String blockerClass, List<String> methods) {
    for (RuleSettings.ParkPattern pattern : userPatterns) {
      if (blockerClass.contains(pattern.blockerClass())
          && (pattern.frame().isEmpty()
              || methods.stream().anyMatch(method -> method.contains(pattern.frame())))) {
        return pattern.parkClass();
      }
    }
    List<String> innermost = methods.subList(0, Math.min(methods.size(), INNERMOST_FRAMES));
    if (any(TIMER, methods)) {
      return ParkClass.TIMER;
    }
    if (any(WORKER_WAITING, methods)) {
      return ParkClass.IDLE;
    }
    if (LOCK_CLASS.matcher(blockerClass).find()) {
      return ParkClass.LOCK;
    }
    // Before the queues: a connection pool polls one, but its caller is not idle.
    if (any(BORROWING, methods)) {
      return ParkClass.POOL;
    }
    if (any(PUTTING, innermost)) {
      return ParkClass.BACK_PRESSURE;
    }
    if (any(TAKING, innermost)) {
      return ParkClass.IDLE;
    }
    if (blockerClass.contains("Semaphore")) {
      return ParkClass.PERMIT;
    }
    if (RESULT_CLASS.matcher(blockerClass).find() || any(AWAITING_RESULT, innermost)) {
      return ParkClass.RESULT;
    }
    if (IDLE_CLASS.matcher(blockerClass).find()) {
      return ParkClass.IDLE;
    }
    return any(ACQUIRING, innermost) ? ParkClass.LOCK : ParkClass.OTHER;
  }

  /** Stacks are many and their methods few, so each method meets each pattern once. */
  private boolean any(Pattern pattern, List<String> methods) {
    Map<String, Boolean> known = matches.computeIfAbsent(pattern, unused -> new HashMap<>());
    if (known.size() > MAX_REMEMBERED) {
      known.clear();
    }
    return methods.stream()
        .anyMatch(
            method -> known.computeIfAbsent(method, unused -> pattern.matcher(method).find()));
  }
}
