package dev.holdup.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.function.Consumer;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import org.jspecify.annotations.Nullable;

/**
 * The speed of the recorder's clock, and the threshold of {@code jdk.ThreadPark} at this moment. A
 * park must be recorded by the JDK or by the agent, also while a watcher changes the threshold, and
 * no public method tells it without a lock.
 */
final class RecorderInternals implements FlightRecorderListener {
  private record Known(Object parkType, Field thresholdTicks, double ticksPerNano) {}

  private final Instrumentation instrumentation;
  private final Consumer<Throwable> onFailure;
  private volatile @Nullable Known known;

  RecorderInternals(Instrumentation instrumentation, Consumer<Throwable> onFailure) {
    this.instrumentation = instrumentation;
    this.onFailure = onFailure;
  }

  /** Asking for the recorder any earlier would start its threads and make its folder. */
  @Override
  public void recorderInitialized(FlightRecorder recorder) {
    try {
      EventType park =
          recorder.getEventTypes().stream()
              .filter(type -> type.getName().equals("jdk.ThreadPark"))
              .findAny()
              .orElseThrow();
      Object type =
          JdkAccess.field(EventType.class, "platformEventType", instrumentation).get(park);
      Field ticks = JdkAccess.field(type.getClass(), "thresholdTicks", instrumentation);
      // The first use of a field loads classes.
      ticks.getLong(type);
      known = new Known(type, ticks, ticksPerNano());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      onFailure.accept(e);
    }
  }

  private double ticksPerNano() throws ReflectiveOperationException {
    Class<?> jvm = Class.forName("jdk.jfr.internal.JVM");
    Method factor = JdkAccess.method(jvm, "getTimeConversionFactor", instrumentation);
    boolean isStatic = Modifier.isStatic(factor.getModifiers());
    return (double) factor.invoke(isStatic ? null : jvm.getMethod("getJVM").invoke(null));
  }

  /** 0 until the recorder has started. */
  long ticks(long nanos) {
    Known now = known;
    return now == null ? 0 : (long) ((double) nanos * now.ticksPerNano());
  }

  boolean isBelowParkThreshold(long waitNanos) {
    Known now = known;
    try {
      return now != null && ticks(waitNanos) < now.thresholdTicks().getLong(now.parkType());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
