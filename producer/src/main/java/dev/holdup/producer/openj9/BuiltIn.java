package dev.holdup.producer.openj9;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tracepoint that is understood with no catalogue. Its template covers the leading arguments that
 * Holdup uses, in the words by which the text forms show them.
 */
record BuiltIn(Role role, PointType type, String template, @Nullable GcSpan gcSpan) {
  enum Role {
    NONE,
    IGNORED,
    GC_BEGIN,
    GC_END,
    EXCLUSIVE_REQUESTED,
    EXCLUSIVE_ACQUIRED,
    EXCLUSIVE_RELEASING,
    EXCLUSIVE_RELEASED,
    MONITOR_BLOCKED,
    MONITOR_ENTERED,
    METHOD,
    COMPILE_STARTED,
    COMPILE_SUCCEEDED,
    COMPILE_FAILED,
    CODE_CACHE_FULL,
    THREAD_STARTED,
    THREAD_ENDED
  }

  private static final BuiltIn NONE = new BuiltIn(Role.NONE, PointType.UNKNOWN, "", null);
  private static final Map<String, BuiltIn> BY_ID = new HashMap<>();

  static {
    for (GcSpan span : GcSpan.values()) {
      add("j9mm", span.begins, new BuiltIn(Role.GC_BEGIN, PointType.EVENT, "", span));
      String heap = span.shape == GcSpan.Shape.TRIGGER ? "newspace=%zu/%zu oldspace=%zu/%zu" : "";
      add("j9mm", span.ends, new BuiltIn(Role.GC_END, PointType.EVENT, heap, span));
    }
    event("j9mm", "69", Role.NONE, "Concurrent kickoff");
    event("j9mm", "70", Role.NONE, "Concurrent aborted");
    event("j9mm", "71", Role.NONE, "Concurrent halted");
    event("j9mm", "82", Role.NONE, "Excessive GC");
    event("j9mm", "90", Role.NONE, "Global collection complete");
    event("j9mm", "100 101", Role.NONE, "Allocation of %zu bytes failed");
    event("j9mm", "135", Role.NONE, "Threads stopped in %u.%03u ms");

    point("j9vm", "361", Role.EXCLUSIVE_REQUESTED, PointType.ENTRY, "");
    point("j9vm", "371", Role.EXCLUSIVE_ACQUIRED, PointType.EXIT, "");
    point("j9vm", "372", Role.EXCLUSIVE_RELEASING, PointType.ENTRY, "");
    point("j9vm", "376", Role.EXCLUSIVE_RELEASED, PointType.EXIT, "");
    point("j9vm", "258", Role.MONITOR_BLOCKED, PointType.ENTRY, "");
    point("j9vm", "265", Role.MONITOR_ENTERED, PointType.EXIT, "");

    String method = "%.*s.%.*s%.*s";
    point("mt", "0 1 2 3 4 5", Role.METHOD, PointType.ENTRY, method);
    point("mt", "6 7 8 9 10 11", Role.METHOD, PointType.EXIT, method);
    point(
        "mt",
        "12 13 14 15 16 17 22 23 24 25 26 27",
        Role.METHOD,
        PointType.EXCEPTIONAL_EXIT,
        method);

    String compiled = "+ (%s%s) %s @ %p-%p/%p-%p ";
    event("j9jit", "2", Role.COMPILE_STARTED, "(%s) Compiling %s");
    event("j9jit", "44", Role.COMPILE_SUCCEEDED, compiled + "time=%dus");
    event("j9jit", "3 18", Role.COMPILE_SUCCEEDED, compiled + "gc=%d atlas=%d time=%dus");
    event("j9jit", "5", Role.COMPILE_FAILED, "JIT: translating %s -- FAILED rtn=%d");
    event("j9jit", "1", Role.CODE_CACHE_FULL, "");

    event("j9trc", "5", Role.THREAD_STARTED, "VMthread = %p, name = %s");
    event("j9trc", "6", Role.THREAD_ENDED, "VMthread = %p, name = %s");
    // Marks a change of writer in the shared buffer, by a pointer that is no thread id.
    event("dg", "259", Role.IGNORED, "");
  }

  static BuiltIn of(String id) {
    return BY_ID.getOrDefault(id, NONE);
  }

  private static void event(String component, String numbers, Role role, String template) {
    point(component, numbers, role, PointType.EVENT, template);
  }

  private static void point(
      String component, String numbers, Role role, PointType type, String template) {
    add(component, numbers, new BuiltIn(role, type, template, null));
  }

  private static void add(String component, String numbers, BuiltIn builtIn) {
    for (String number : numbers.split(" ")) {
      BY_ID.put(component + "." + number, builtIn);
    }
  }
}
