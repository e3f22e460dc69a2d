package dev.holdup.benchmarks.watch;

import dev.holdup.benchmarks.watch.Target.Reading;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Tells 1% of throughput from noise in a few minutes. A machine's speed drifts by more than that,
 * so throughput is split into two factors that the drift leaves alone:
 *
 * <ul>
 *   <li><em>Share</em>: how much of the core the workers get. Other threads and pauses lower it.
 *   <li><em>Efficiency</em>: their operations for each second of CPU, against those of a twin JVM
 *       that is never watched. Hooks and events lower it. The two share the core, so the kernel
 *       gives them alternate turns of a few milliseconds, at the same speed.
 * </ul>
 *
 * <p>Each is compared with the time before watching, which cancels any difference between the
 * twins. What is <em>left</em> after watching is given too: a JVM does not undo all that a
 * recording turns on. The interval covers the noise within one run, not that between runs.
 */
final class TwinOverhead {
  private static final long UNWATCHED_WARM_UP_MILLIS = 20_000;

  /** Much of the watching is done once a second, which in shorter windows would look like noise. */
  private static final long WINDOW_MILLIS = 1000;

  /** The twin runs in turns, since a watcher adapts to a target that gets only half of its core. */
  private static final int WINDOWS_PER_TURN = 5;

  /** The estimates are of natural logarithms. CPU is in percent of one core. */
  private record Phase(
      Estimate share, Estimate efficiency, Estimate speed, double otherCpu, double samplerCpu) {
    Estimate throughput() {
      return share.plus(efficiency);
    }
  }

  private final long measuredMillis;
  private final long warmUpMillis;

  TwinOverhead(long measuredMillis, long warmUpMillis) {
    this.measuredMillis = measuredMillis;
    this.warmUpMillis = warmUpMillis;
  }

  static void printHeading() {
    System.out.printf(
        "%-16s %-11s %14s %14s %14s %14s %9s %9s %8s %13s %13s%n",
        "workload",
        "way",
        "throughput",
        "= share",
        "+ efficiency",
        "left",
        "plain",
        "other CPU",
        "sampler",
        "attach pause",
        "detach pause");
  }

  /** "plain" is throughput as the clock gives it. Pauses are the longest and their sum, in ms. */
  void measure(String workload, Onlooker onlooker) throws IOException, InterruptedException {
    try (Target target = Target.start(workload);
        Target twin = Target.start(workload)) {
      Thread.sleep(UNWATCHED_WARM_UP_MILLIS);
      twin.signal("STOP");
      System.out.printf(
          "%-16s %-11s %s%n", workload, onlooker.name(), measure(target, twin, onlooker));
    }
  }

  private String measure(Target target, Target twin, Onlooker onlooker)
      throws IOException, InterruptedException {
    Phase before = measure(target, twin, measuredMillis);
    Phase watched;
    LongSummaryStatistics attaching;
    int safepoints = target.safepoints();
    Closeable watching = onlooker.start().lookAt(target);
    try (watching) {
      attaching = target.pausesAfter(safepoints);
      Thread.sleep(warmUpMillis);
      watched = measure(target, twin, measuredMillis);
      safepoints = target.safepoints();
    }
    Thread.sleep(2000);
    LongSummaryStatistics detaching = target.pausesAfter(safepoints);
    Phase after = measure(target, twin, measuredMillis / 2);
    return "%14s %14s %14s %14s %+8.1f%% %+8.2f%% %7.2f%% %13s %13s"
        .formatted(
            watched.throughput().minus(before.throughput()).asPercent(),
            watched.share().minus(before.share()).asPercent(),
            watched.efficiency().minus(before.efficiency()).asPercent(),
            after.throughput().minus(before.throughput()).asPercent(),
            100 * Math.expm1(watched.speed().minus(before.speed()).mean()),
            watched.otherCpu() - before.otherCpu(),
            watched.samplerCpu(),
            millis(attaching),
            millis(detaching));
  }

  private static String millis(LongSummaryStatistics pauses) {
    return "%.1f/%.1f".formatted(Math.max(0, pauses.getMax()) / 1e6, pauses.getSum() / 1e6);
  }

  /** The twin is stopped before and after. */
  private static Phase measure(Target target, Target twin, long millis)
      throws IOException, InterruptedException {
    List<Double> shares = new ArrayList<>();
    List<Double> speeds = new ArrayList<>();
    List<Double> efficiencies = new ArrayList<>();
    long aloneNanos = 0;
    long otherCpuNanos = 0;
    long samplerCpuNanos = 0;
    for (long turn = 0; turn < millis / (WINDOWS_PER_TURN * WINDOW_MILLIS); turn++) {
      Reading from = target.read();
      for (int window = 0; window < WINDOWS_PER_TURN; window++) {
        Thread.sleep(WINDOW_MILLIS);
        Reading to = target.read();
        long nanos = to.nanoTime() - from.nanoTime();
        long workerCpuNanos = to.workerCpuNanos() - from.workerCpuNanos();
        shares.add(Math.log((double) workerCpuNanos / nanos));
        speeds.add(Math.log((double) (to.operations() - from.operations()) / nanos));
        aloneNanos += nanos;
        otherCpuNanos += to.cpuNanos() - from.cpuNanos() - workerCpuNanos;
        samplerCpuNanos += to.samplerCpuNanos() - from.samplerCpuNanos();
        from = to;
      }
      efficiencies.addAll(efficiencies(target, twin));
    }
    return new Phase(
        Estimate.of(shares),
        Estimate.of(efficiencies),
        Estimate.of(speeds),
        100.0 * otherCpuNanos / aloneNanos,
        100.0 * samplerCpuNanos / aloneNanos);
  }

  private static List<Double> efficiencies(Target target, Target twin)
      throws IOException, InterruptedException {
    twin.signal("CONT");
    Thread.sleep(WINDOW_MILLIS / 2);
    List<Double> ratios = new ArrayList<>();
    Reading from = target.read();
    Reading twinFrom = twin.read();
    for (int window = 0; window < WINDOWS_PER_TURN; window++) {
      Thread.sleep(WINDOW_MILLIS);
      Reading to = target.read();
      Reading twinTo = twin.read();
      ratios.add(Math.log(perCpuNano(from, to) / perCpuNano(twinFrom, twinTo)));
      from = to;
      twinFrom = twinTo;
    }
    twin.signal("STOP");
    return ratios;
  }

  private static double perCpuNano(Reading from, Reading to) {
    return (double) (to.operations() - from.operations())
        / (to.workerCpuNanos() - from.workerCpuNanos());
  }
}
