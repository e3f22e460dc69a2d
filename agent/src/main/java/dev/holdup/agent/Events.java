package dev.holdup.agent;

import java.util.List;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** All that the agent writes. Every recording has these events unless it turns them off. */
final class Events {
  static final List<Class<? extends Event>> ALL =
      List.of(
          Unpark.class,
          ThreadPark.class,
          VirtualThreadPark.class,
          VirtualThreadMonitorEnter.class,
          VirtualThreadSample.class,
          Executor.class,
          WaitSum.class,
          BlockedTime.class,
          CpuThrottling.class,
          HookState.class);

  /** That of parks in the JDK's settings "profile". */
  private static final String THRESHOLD = "10 ms";

  private Events() {}

  /** The waker commits it with the length of the wait, so that its threshold applies to that. */
  @Name("holdup.Unpark")
  @Label("Unpark")
  @Description(
      "The event's thread woke one that had been parked for this long. It names itself if its own wait for a lock ended with no waker")
  @Category("Holdup")
  @Threshold(THRESHOLD)
  static final class Unpark extends Event {
    @Label("Woken Thread")
    @Nullable Thread target;

    @Label("Class Parked On")
    @Nullable Class<?> parkedClass;

    @Label("Identity Hash of Object Parked On")
    int parkedHash;

    @Label("Lock Owner")
    @Nullable Thread owner;

    @Label("Time Since That Lock Woke a Thread Below the Threshold")
    @Timespan
    long sinceBriefWake;
  }

  @Category("Holdup")
  @Threshold(THRESHOLD)
  abstract static class Parked extends Event {
    @Label("Class Parked On")
    @Nullable Class<?> parkedClass;

    @Label("Identity Hash of Object Parked On")
    int parkedHash;

    @Label("Park Timeout")
    @Timespan
    long timeout;
  }

  @Name("holdup.ThreadPark")
  @Label("Short Thread Park")
  @Description("A park below the threshold of jdk.ThreadPark, unless it is an idle worker's")
  static final class ThreadPark extends Parked {}

  @Name("holdup.VirtualThreadPark")
  @Label("Virtual Thread Park")
  static final class VirtualThreadPark extends Parked {}

  /** See {@link StackTexts}. */
  @Category("Holdup")
  @StackTrace(false)
  abstract static class WithFrames extends Event {
    @Label("Frames")
    @Description(
        "class;method;line; for each. Empty if the same were written within the last second")
    String frames = "";

    @Label("Hash of the Frames")
    long framesHash;
  }

  @Name("holdup.VirtualThreadMonitorEnter")
  @Label("Virtual Thread Monitor Blocked")
  @Threshold(THRESHOLD)
  static final class VirtualThreadMonitorEnter extends WithFrames {
    @Label("Blocked Thread")
    @Nullable Thread waiter;

    @Label("Monitor Class")
    @Nullable Class<?> monitorClass;

    @Label("Identity Hash of the Monitor")
    int monitorHash;

    @Label("Previous Monitor Owner")
    @Nullable Thread previousOwner;
  }

  @Name("holdup.VirtualThreadSample")
  @Label("Virtual Thread Sample")
  @Description(
      "A virtual thread that still waits or stays on its carrier, or owns a lock that such a thread waits for")
  @Period("1 s")
  static final class VirtualThreadSample extends WithFrames {
    @Label("Thread")
    @Nullable Thread sampledThread;

    @Label("Thread State")
    String state = "";

    @Label("Class Parked On")
    @Nullable Class<?> parkedClass;

    @Label("Identity Hash of Object Parked On")
    int parkedHash;

    @Label("Parked For")
    @Timespan
    long parkedFor;

    @Label("Lock Owner")
    @Nullable Thread owner;
  }

  @Name("holdup.Executor")
  @Label("Executor")
  @Category("Holdup")
  @Period("1 s")
  @StackTrace(false)
  static final class Executor extends Event {
    @Label("One of Its Workers")
    @Nullable Thread worker;

    @Label("Workers")
    int workers;

    @Label("Busy Workers")
    int busyWorkers;

    @Label("Worker Limit")
    @Description("With this many busy workers, another task has to wait or is refused")
    int workerLimit;

    @Label("Queued Tasks")
    @Description("-1 if it has no queue")
    long queuedTasks;

    @Label("Time That the Next Task Has Been Queued")
    @Timespan
    long queuedFor;

    @Label("Carries Virtual Threads")
    boolean carriers;
  }

  @Name("holdup.CpuThrottling")
  @Label("CPU Throttling")
  @Description("The totals of jdk.ContainerCPUThrottling, more often")
  @Category("Holdup")
  @Period("2 s")
  @StackTrace(false)
  static final class CpuThrottling extends Event {
    @Label("Elapsed Slices")
    long cpuElapsedSlices;

    @Label("Throttled Slices")
    long cpuThrottledSlices;

    @Label("Throttled Time")
    @Timespan
    long cpuThrottledTime;
  }

  @Name("holdup.WaitSum")
  @Label("Sum of Waits")
  @Description("The time in waits that have no events of their own")
  @Category("Holdup")
  static final class WaitSum extends Event {
    @Label("Class Parked On")
    @Description("None for the monitors of virtual threads")
    @Nullable String parkedClass;

    @Label("Total")
    @Timespan
    long total;

    @Label("Spread Over")
    @Timespan
    long period;

    @Label("Written by One of the Waiters")
    boolean byWaiter;
  }

  @Name("holdup.BlockedTime")
  @Label("Time Blocked on Monitors")
  @Description("It includes the waits that jdk.JavaMonitorEnter records")
  @Category("Holdup")
  @Period("1 s")
  @StackTrace(false)
  static final class BlockedTime extends Event {
    @Label("Thread")
    @Nullable Thread blockedThread;

    @Label("Total")
    @Timespan
    long total;

    @Label("Spread Over")
    @Timespan
    long period;

    @Label("Still Blocked")
    boolean stillBlocked;
  }

  @Name("holdup.HookState")
  @Label("State of an Agent Hook")
  @Category("Holdup")
  @Period("1 s")
  @StackTrace(false)
  static final class HookState extends Event {
    @Label("Hook")
    String hook = "";

    @Label("Why It Is Off")
    String problem = "";

    @Label("Times It Ran Into Its Cap Since the Last Event")
    long overflows;
  }
}
