package dev.holdup.producer.jsonl;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.holdup.event.Hashes;
import dev.holdup.event.Stack;
import dev.holdup.producer.read.RecentValues;
import dev.holdup.producer.read.TraceSink;
import dev.holdup.wire.AvroInput;
import java.util.ArrayList;
import java.util.List;

/** Resolves the ids of classes, methods, native symbols and stacks, per process. */
final class Definitions {
  private static final Field[] FIELDS = Field.values();
  private static final long TABLE_CHARS = 8 << 20;

  /** A class loader. What it loaded is forgotten with it. */
  private static final class Loader {
    boolean unloaded;
  }

  private record Named(String name, Loader loader) {}

  private final TraceSink sink;
  private final Loader permanent = new Loader();
  private final RecentValues<Named> names =
      new RecentValues<>(TABLE_CHARS, named -> named.name().length());
  private final RecentValues<Stack> stacks =
      new RecentValues<>(4 * TABLE_CHARS, RecentValues::chars);
  private final RecentValues<Stack> inlineStacks =
      new RecentValues<>(TABLE_CHARS, RecentValues::chars);
  private final RecentValues<Loader> loaders = new RecentValues<>(TABLE_CHARS, loader -> 0);

  /** How often each process has reset its metadata. It is part of every key. */
  private final RecentValues<Long> resets = new RecentValues<>(TABLE_CHARS, count -> 0);

  Definitions(TraceSink sink) {
    this.sink = sink;
  }

  void reset(Line line) {
    resets.put(line.number(Field.PID), resetCount(line) + 1);
  }

  void unload(Line line) {
    Loader loader = loaders.remove(key(line, Field.LOADER_ID));
    if (loader != null) {
      loader.unloaded = true;
    }
  }

  void defineClass(Line line) {
    Loader loader = permanent;
    if (line.has(Field.LOADER_ID)) {
      loader = requireNonNullElseGet(loaders.get(key(line, Field.LOADER_ID)), Loader::new);
      loaders.put(key(line, Field.LOADER_ID), loader);
    }
    String name = dotted(line.textOr(Field.NAME, line.text(Field.CLASS)));
    names.put(key(line, Field.CLASS_ID), new Named(name, loader));
  }

  void defineMethod(Line line) {
    String className = className(line);
    Named holder = line.has(Field.CLASS_ID) ? names.get(key(line, Field.CLASS_ID)) : null;
    names.put(
        key(line, Field.METHOD_ID),
        new Named(
            (className.isEmpty() ? "" : className + ".") + line.text(Field.NAME),
            holder == null ? permanent : holder.loader()));
  }

  void defineSymbol(Line line) {
    names.put(key(line, Field.SYMBOL_ID), new Named(line.text(Field.NAME), permanent));
  }

  void defineStack(Line line) {
    stacks.put(key(line, Field.STACK_ID), stack(line));
  }

  /** Either of the two ids may be the one that is already defined. */
  void equateStacks(Line line) {
    long one = key(line, Field.STACK_ID);
    long other = key(line, Field.STACK_ID, line.number(Field.OTHER_STACK_ID));
    Stack known = stacks.get(other);
    if (known == null) {
      known = stacks.get(one);
    }
    if (known == null) {
      countUnresolved();
    } else {
      stacks.put(one, known);
      stacks.put(other, known);
    }
  }

  /** The class that the line names or refers to, or "". */
  String className(Line line) {
    if (line.has(Field.CLASS) || !line.has(Field.CLASS_ID)) {
      return dotted(line.text(Field.CLASS));
    }
    return name(key(line, Field.CLASS_ID), "");
  }

  /** The stack that the line has or refers to. */
  Stack stack(Line line) {
    if (line.has(Field.STACK)) {
      return inlineStack(line);
    }
    Stack known = line.has(Field.STACK_ID) ? stacks.get(key(line, Field.STACK_ID)) : Stack.EMPTY;
    if (known == null) {
      countUnresolved();
      return Stack.EMPTY;
    }
    return known;
  }

  private Stack inlineStack(Line line) {
    long hash = Hashes.of(line.frames(), 0, line.frames().length);
    Stack known = inlineStacks.get(hash);
    if (known != null) {
      return known;
    }
    AvroInput in = new AvroInput(line.frames(), 0);
    List<String> frames = new ArrayList<>();
    boolean selfContained = true;
    for (int left = in.block(); left > 0; left--) {
      Field form = in.symbol(FIELDS);
      selfContained &= form == Field.NAME;
      frames.add(form == Field.NAME ? in.text() : name(key(line, form, in.number()), "(unknown)"));
    }
    Stack stack = Stack.of(frames);
    if (selfContained) {
      inlineStacks.put(hash, stack);
    }
    return stack;
  }

  private String name(long key, String unknown) {
    Named named = names.get(key);
    if (named == null || named.loader().unloaded) {
      countUnresolved();
      return unknown;
    }
    return named.name();
  }

  private void countUnresolved() {
    sink.count("unresolvedIds", 1);
  }

  private long key(Line line, Field field) {
    return key(line, field, line.number(field));
  }

  private long key(Line line, Field table, long id) {
    long scope = Hashes.combine(line.number(Field.PID), resetCount(line));
    return Hashes.combine(Hashes.combine(scope, table.ordinal()), id);
  }

  private long resetCount(Line line) {
    return requireNonNullElse(resets.get(line.number(Field.PID)), 0L);
  }

  private static String dotted(String className) {
    return className.replace('/', '.');
  }
}
