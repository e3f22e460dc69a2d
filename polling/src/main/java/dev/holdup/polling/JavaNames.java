package dev.holdup.polling;

import dev.holdup.event.Stack;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spells classes, frames and locks alike for recorded events, thread dumps and polled threads. */
public final class JavaNames {
  /**
   * The counter or address that the JVM adds to a generated class's name, different in each run.
   */
  private static final Pattern GENERATED_SUFFIX =
      Pattern.compile("(?<=\\$\\$Lambda)[$/.+].*|[/.+]0x\\p{XDigit}{8}.*");

  private static final List<String> LOCK_PREFIXES =
      Stream.of("ReentrantLock$", "ReentrantReadWriteLock$", "StampedLock")
          .map(name -> "java.util.concurrent.locks." + name)
          .toList();

  private JavaNames() {}

  public static String className(String name) {
    // The pattern is slow, and the agent names each frame of a sample in the watched JVM.
    boolean mayBeGenerated = name.contains("$$Lambda") || name.contains("0x");
    return (mayBeGenerated ? GENERATED_SUFFIX.matcher(name).replaceFirst("") : name)
        .replace('/', '.');
  }

  /** Of a name such as {@code java.lang.Object@1b6d3586}; 0 for "". */
  static long identityHash(String object) {
    return object.isEmpty() ? 0 : Long.parseLong(object.substring(object.lastIndexOf('@') + 1), 16);
  }

  /** Whether a park on this blocker waits for a lock, even when no owner is known. */
  public static boolean isLock(String blockerClass) {
    for (String prefix : LOCK_PREFIXES) {
      if (blockerClass.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  public static Stack stack(List<StackTraceElement> frames) {
    return Stack.of(
        frames.stream()
            .filter(frame -> !isGlue(frame.getClassName()))
            .map(frame -> frame(frame.getClassName(), frame.getMethodName(), frame.getLineNumber()))
            .toList());
  }

  /** Frames that only pass a call on, which some of the JVM's stack walks show and others hide. */
  public static boolean isGlue(String className) {
    return className.contains("$$Lambda") || className.startsWith("java.lang.invoke.LambdaForm$");
  }

  /** async-profiler's native frames have no class. */
  public static String method(String className, String method) {
    return className.isEmpty() ? method : className(className) + "." + method;
  }

  public static String frame(String className, String method, int line) {
    return method(className, method) + (line > 0 ? ":" + line : "");
  }

  public static String orEmpty(@Nullable String name) {
    return Objects.requireNonNullElse(name, "");
  }
}
