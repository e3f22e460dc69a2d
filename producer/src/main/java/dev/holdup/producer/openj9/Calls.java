package dev.holdup.producer.openj9;

import dev.holdup.avro.Outcome;
import dev.holdup.avro.SpanKind;
import dev.holdup.event.Stack;
import dev.holdup.event.TraceEvent.Begin;
import dev.holdup.event.TraceEvent.End;
import dev.holdup.producer.read.TraceSink;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says which entry an exit belongs to, so that the topology can pair them by name. The innermost
 * open entry is not enough: an exit may be traced while its entry is not, and the reverse.
 */
final class Calls {
  private static final int MAX_OPEN_ENTRIES = 256;

  /** A word that looks like a C function's name, and is not an argument's. */
  private static final Pattern FUNCTION =
      Pattern.compile(
          "(?<![\\w=/.:])(?=\\w*?(?:[a-z][A-Z]|[A-Za-z]_|::))[A-Za-z_]\\w*+(?:::\\w++)?+(?! ?[=/])");

  private static final Pattern FIRST_WORD = Pattern.compile("[A-Za-z]+");
  private static final int SUBJECT_CHARS = 100;

  /** What a message is about: the function that it names or, failing that, its first word. */
  private record Subject(String word, boolean isFunction) {
    static Subject of(String text) {
      // What follows the first = is values, which differ from one hit to the next.
      int values = text.indexOf('=') < 0 ? text.length() : text.indexOf('=') + 1;
      String start = text.substring(0, Math.min(values, SUBJECT_CHARS));
      Matcher function = FUNCTION.matcher(start);
      if (function.find()) {
        return new Subject(function.group(), true);
      }
      Matcher word = FIRST_WORD.matcher(start);
      return new Subject(word.find() ? word.group() : "", false);
    }
  }

  record Entry(Tracepoint point, String spanName, Subject subject) {}

  private record Exit(Tracepoint point, Set<Integer> declaredEntries, Subject subject) {}

  private final Catalog catalog;
  private final TraceSink sink;
  private final Map<Tracepoint, Entry> entries = new HashMap<>();
  private final Map<Tracepoint, Exit> exits = new HashMap<>();
  private final Map<String, NavigableSet<Integer>> entryNumbers = new HashMap<>();

  Calls(Catalog catalog, TraceSink sink) {
    this.catalog = catalog;
    this.sink = sink;
  }

  void enter(long timeNanos, TracedThread thread, Hit hit) {
    Entry entry = entries.get(hit.tracepoint());
    if (entry == null) {
      entry = describeEntry(hit);
      entries.put(hit.tracepoint(), entry);
    }
    if (thread.openEntries.size() == MAX_OPEN_ENTRIES) {
      thread.openEntries.removeLast();
      sink.count("forgottenEntries", 1);
    }
    thread.openEntries.push(entry);
    begin(timeNanos, thread, entry.spanName());
  }

  void exit(long timeNanos, TracedThread thread, Hit hit) {
    Exit exit = exits.get(hit.tracepoint());
    if (exit == null) {
      exit = describeExit(hit);
      exits.put(hit.tracepoint(), exit);
    }
    int inner = 0;
    for (Entry entry : thread.openEntries) {
      if (closes(exit, entry)) {
        for (; inner >= 0; inner--) {
          thread.openEntries.pop();
        }
        end(timeNanos, thread, entry.spanName(), hit.type());
        return;
      }
      inner++;
    }
    // No open span has this name, so the topology counts an unmatched end.
    end(timeNanos, thread, exit.point().id, hit.type());
  }

  /** A method may enter interpreted and leave compiled, so only its name links the two. */
  void method(long timeNanos, TracedThread thread, Hit hit) {
    String name = methodName(hit.text());
    if (hit.type() == PointType.ENTRY) {
      begin(timeNanos, thread, name);
    } else {
      end(timeNanos, thread, name, hit.type());
    }
  }

  /** From {@code pkg/Class.name(signature)}, which a trace without arguments does not have. */
  static String methodName(String text) {
    int signature = text.indexOf('(');
    return signature < 0 ? "method" : text.substring(0, signature).replace('/', '.');
  }

  void begin(long timeNanos, TracedThread thread, String name) {
    sink.event(new Begin(timeNanos, thread.ref, SpanKind.CALL, name, 0, Stack.EMPTY));
  }

  void end(long timeNanos, TracedThread thread, String name, PointType type) {
    Outcome outcome = type == PointType.EXCEPTIONAL_EXIT ? Outcome.EXCEPTION : Outcome.UNKNOWN;
    sink.event(new End(timeNanos, thread.ref, SpanKind.CALL, name, 0, outcome));
  }

  private boolean closes(Exit exit, Entry entry) {
    if (!exit.point().component.equals(entry.point().component)) {
      return false;
    }
    if (exit.point().declaration != null) {
      return exit.declaredEntries().contains(entry.point().number);
    }
    if (exit.subject().isFunction() && exit.subject().equals(entry.subject())) {
      return true;
    }
    if (exit.subject().isFunction() && entry.subject().isFunction()) {
      return false;
    }
    Integer above = numbersOfEntries(exit.point()).lower(exit.point().number);
    return exit.subject().equals(entry.subject())
        || (above != null && above == entry.point().number);
  }

  private Entry describeEntry(Hit hit) {
    Tracepoint point = hit.tracepoint();
    numbersOfEntries(point).add(point.number);
    Subject subject = Subject.of(hit.text());
    if (point.declaration != null) {
      String stem = point.declaration.stem();
      return new Entry(point, stem.isEmpty() ? point.name() : stem, subject);
    }
    return new Entry(
        point, subject.isFunction() ? point.id + " " + subject.word() : point.id, subject);
  }

  private Exit describeExit(Hit hit) {
    Tracepoint point = hit.tracepoint();
    return new Exit(
        point,
        catalog.entriesOf(point.component, point.number, point.name()),
        Subject.of(hit.text()));
  }

  private NavigableSet<Integer> numbersOfEntries(Tracepoint point) {
    return entryNumbers.computeIfAbsent(point.component, component -> new TreeSet<>());
  }
}
