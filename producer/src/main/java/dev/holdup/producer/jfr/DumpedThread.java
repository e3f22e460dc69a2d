package dev.holdup.producer.jfr;

import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.ThreadRef;
import dev.holdup.wire.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One thread of a thread dump, built from the lines below its heading. */
final class DumpedThread {
  private static final Pattern FRAME =
      Pattern.compile("at ([^(]+)\\.([^.(]+)\\(.*?(?::(\\d{1,9}))?\\)");
  private static final Pattern LOCK = Pattern.compile("- ([^<]*)<([^>]*)>(?: \\(a ([^ )]+))?.*");

  /** An object's heap address, which holds only within one dump, and its class. */
  record Lock(String address, String className) {}

  final ThreadRef thread;
  private final List<String> frameLines = new ArrayList<>();
  private final List<Lock> locked = new ArrayList<>();
  private @Nullable Lock awaited;
  private @Nullable Stack stack;
  private boolean blocked;
  private boolean inObjectWait;
  private boolean parked;

  DumpedThread(ThreadRef thread) {
    this.thread = thread;
  }

  void addLine(String line) {
    Matcher match = LOCK.matcher(line);
    if (line.startsWith("at ")) {
      // One more than fits, so that the publisher counts the stack as shortened.
      if (frameLines.size() <= Limits.MAX_STACK_FRAMES) {
        frameLines.add(line);
      }
    } else if (line.startsWith("java.lang.Thread.State: BLOCKED")) {
      blocked = true;
    } else if (match.matches()) {
      String className = match.group(3);
      addLock(
          match.group(1).strip(),
          className == null ? null : new Lock(match.group(2), JavaNames.className(className)));
    }
  }

  private void addLock(String verb, @Nullable Lock lock) {
    switch (verb) {
      case "waiting on", "waiting to re-lock in wait()" -> {
        inObjectWait = true;
        awaited = lock;
      }
      case "waiting to lock" -> awaited = lock;
      case "parking to wait for" -> {
        parked = true;
        awaited = lock;
      }
      // No verb: an entry under "Locked ownable synchronizers".
      case "locked", "" -> {
        // Compiled code may not show what it waits on; that is the monitor which it locked last.
        if (inObjectWait && awaited == null) {
          awaited = lock;
        }
        if (lock != null) {
          locked.add(lock);
        }
      }
      default -> {}
    }
  }

  /** Object.wait gives its monitor up, though the dump still lists it as locked. */
  List<Lock> held() {
    return locked.stream().filter(lock -> !lock.equals(awaited)).toList();
  }

  /** The monitor that it is blocked on, or what it is parked on. */
  @Nullable Lock blocker() {
    if (blocked && awaited == null) {
      return new Lock("", WaitEvents.UNKNOWN_MONITOR);
    }
    return blocked || parked ? awaited : null;
  }

  SpanKind kind() {
    return parked ? SpanKind.PARK : SpanKind.MONITOR_ENTER;
  }

  Stack stack() {
    if (stack == null) {
      stack =
          Stack.of(
              frameLines.stream()
                  .map(FRAME::matcher)
                  .filter(frame -> frame.matches() && !JavaNames.isGlue(frame.group(1)))
                  .map(
                      frame ->
                          JavaNames.frame(
                              frame.group(1),
                              frame.group(2),
                              frame.group(3) == null ? 0 : Integer.parseInt(frame.group(3))))
                  .toList());
    }
    return stack;
  }
}
