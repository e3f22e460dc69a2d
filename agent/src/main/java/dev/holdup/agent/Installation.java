package dev.holdup.agent;

import dev.holdup.polling.ThreadPoller;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * The hooks, from when they are put in until they are taken out. There is at most one, however
 * often the agent is loaded.
 */
public final class Installation {
  private static final boolean HAS_VIRTUAL_THREADS = Runtime.version().feature() >= 21;

  private static @Nullable Installation current;

  private final Instrumentation instrumentation;
  private final Field listeners;
  private final Patcher patcher = new Patcher();
  private final List<Class<?>> patchedClasses = new ArrayList<>();
  private final PlatformThreadSampler platformSampler = new PlatformThreadSampler();
  private final Hook sumsHook = new Hook("sums of short waits");
  private final Hook executorsHook = new Hook("executors");
  private final Hook blockedTimesHook = new Hook("time blocked on monitors");
  private final Hook throttlingHook = new Hook("CPU throttling");
  private final List<Hook> hooks =
      new ArrayList<>(List.of(sumsHook, executorsHook, blockedTimesHook, throttlingHook));
  private final List<Hook> virtualThreadHooks = new ArrayList<>();

  /** Those that time waits. */
  private final List<Hook> waitHooks = new ArrayList<>();

  /** What the recorder's periodic thread runs for each type of event. */
  private final Map<Class<? extends Event>, Runnable> rounds = new LinkedHashMap<>();

  private final WaitSums sums = new WaitSums(sumsHook);
  private final BlockedTimes blockedTimes = new BlockedTimes();
  private final RecorderInternals recorder;
  private final PoolWorkers workers;
  private final Parks parks;
  private @Nullable Errand virtualSampling;

  private Installation(Instrumentation instrumentation)
      throws ReflectiveOperationException, IOException {
    this.instrumentation = instrumentation;
    listeners = JdkAccess.bridge(instrumentation).getField("listeners");
    LockOwners owners = LockOwners.ofThisJvm(instrumentation);
    workers = new PoolWorkers(owners);
    recorder =
        new RecorderInternals(
            instrumentation, error -> waitHooks.forEach(hook -> hook.turnOff(error)));
    parks = new Parks(owners, workers, sums, recorder::isBelowParkThreshold, recorder::ticks);
    waitHooks.addAll(List.of(sumsHook, parks.wakers, parks.virtualParks));
    hooks.add(parks.wakers);
    JdkAccess.open(Thread.class, instrumentation);
    JdkAccess.open(ThreadPoolExecutor.class, instrumentation);
    ExecutorSampler executors = new ExecutorSampler(executorsHook, workers);
    rounds.put(Events.Executor.class, () -> executorsHook.run(executors::round));
    rounds.put(Events.BlockedTime.class, () -> blockedTimesHook.run(blockedTimes::round));
    Throttling throttling = new Throttling(instrumentation);
    rounds.put(Events.CpuThrottling.class, () -> throttlingHook.run(throttling::round));
    if (HAS_VIRTUAL_THREADS) {
      prepareVirtualThreads(owners);
    }
    rounds.put(
        Events.HookState.class,
        () -> {
          sumsHook.run(sums::round);
          hooks.forEach(Hook::recordState);
        });
  }

  private void prepareVirtualThreads(LockOwners owners) {
    Hook samples = new Hook("virtual thread samples");
    Hook monitors = new Hook("virtual monitor waits");
    waitHooks.add(monitors);
    virtualThreadHooks.add(parks.virtualParks);
    if (Patcher.UNMOUNTS_IN_MONITORS) {
      virtualThreadHooks.add(monitors);
    }
    hooks.addAll(virtualThreadHooks);
    hooks.add(samples);
    try {
      VirtualThreads threads = new VirtualThreads(instrumentation);
      MonitorOwners monitorOwners = new MonitorOwners(samples, threads, parks.table);
      VirtualThreadSampler sampler =
          new VirtualThreadSampler(samples, threads, parks.table, owners, monitorOwners);
      virtualSampling =
          new Errand(ThreadPoller.AGENT_THREAD + "-virtual", () -> samples.run(sampler::round));
      rounds.put(Events.VirtualThreadSample.class, virtualSampling::run);
      new MonitorWaits(monitors, parks.table, threads, monitorOwners, sums, recorder::ticks)
          .warmUp();
    } catch (ReflectiveOperationException | RuntimeException e) {
      samples.turnOff(e);
      monitors.turnOff(e);
    }
  }

  public static synchronized void install(Instrumentation instrumentation)
      throws ReflectiveOperationException, IOException {
    if (current == null) {
      Installation installation = new Installation(instrumentation);
      installation.putIn();
      current = installation;
    }
  }

  public static synchronized void remove()
      throws IllegalAccessException, UnmodifiableClassException {
    Installation installation = current;
    current = null;
    if (installation != null) {
      installation.takeOut();
    }
  }

  private void putIn() throws IllegalAccessException {
    Events.ALL.forEach(FlightRecorder::register);
    forgetPooledStrings();
    parks.warmUp();
    instrumentation.addTransformer(patcher, true);
    patch(LockSupport.class.getName(), List.of(parks.wakers, parks.virtualParks));
    if (HAS_VIRTUAL_THREADS) {
      patch("java.lang.VirtualThread", virtualThreadHooks);
    }
    ObjLongConsumer<?>[] byPoint = new ObjLongConsumer<?>[Point.values().length];
    Arrays.fill(byPoint, (ObjLongConsumer<Thread>) (thread, number) -> {});
    for (Hook hook : hooks) {
      hook.turnOffUnlessPatchedBy(patcher);
      hook.listeners.forEach((point, listener) -> byPoint[point.ordinal()] = listener);
    }
    FlightRecorder.addListener(recorder);
    FlightRecorder.addListener(workers);
    listeners.set(null, byPoint);
    if (virtualSampling != null) {
      virtualSampling.start();
    }
    rounds.forEach(FlightRecorder::addPeriodicEvent);
    platformSampler.start();
  }

  /**
   * Before JDK 21 the recorder's pool of strings is emptied for a new chunk only by a thread that
   * also wrote to the last one. This installation's threads are new, and would refer to the strings
   * of an earlier installation, which the chunk lacks.
   */
  private void forgetPooledStrings() {
    try {
      if (Runtime.version().feature() < 21) {
        JdkAccess.method(Class.forName("jdk.jfr.internal.StringPool"), "reset", instrumentation)
            .invoke(null);
      }
    } catch (ReflectiveOperationException anotherKindOfPool) {
      // The agent works without, but for names that may be missing just after it is put in again.
    }
  }

  private void patch(String className, List<Hook> dependants) {
    try {
      Class<?> type = Class.forName(className, false, null);
      instrumentation.retransformClasses(type);
      patchedClasses.add(type);
    } catch (ClassNotFoundException
        | UnmodifiableClassException
        | RuntimeException
        | LinkageError e) {
      dependants.forEach(hook -> hook.turnOff(e));
    }
  }

  /** A thread that is parked now goes on in the patched method, and finds no listener. */
  private void takeOut() throws IllegalAccessException, UnmodifiableClassException {
    platformSampler.close();
    listeners.set(null, null);
    rounds.values().forEach(FlightRecorder::removePeriodicEvent);
    if (virtualSampling != null) {
      virtualSampling.close();
    }
    FlightRecorder.removeListener(recorder);
    FlightRecorder.removeListener(workers);
    blockedTimes.close();
    Events.ALL.forEach(FlightRecorder::unregister);
    instrumentation.removeTransformer(patcher);
    instrumentation.retransformClasses(patchedClasses.toArray(Class<?>[]::new));
  }
}
