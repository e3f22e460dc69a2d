package dev.holdup.it.traces;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Recording;

/** Records its compiler while it runs more copies of a class than its code cache can hold. */
final class CompilingJvm {
  /** C2, the one that reports phases, compiles each copy at its first call and nothing else. */
  static final List<String> OPTIONS =
      List.of(
          "-Xcomp",
          "-XX:-TieredCompilation",
          "-XX:TieredStopAtLevel=4",
          "-XX:CompileCommand=compileonly,*Copied*::run",
          "-XX:-UseCodeCacheFlushing",
          "-XX:InitialCodeCacheSize=600k",
          "-XX:ReservedCodeCacheSize=1100k");

  static final class Copied implements Runnable {
    static volatile Object result;

    @Override
    public void run() {
      result = new Object[] {new int[1], new long[2], new byte[3], new char[4], hashCode()};
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] copied;
    try (InputStream in = Copied.class.getResourceAsStream("CompilingJvm$Copied.class")) {
      copied = in.readAllBytes();
    }
    try (Recording recording = new Recording()) {
      Stream.of(
              "Compilation",
              "CompilerPhase",
              "CompilationFailure",
              "CompilerInlining",
              "SweepCodeCache",
              "CodeCacheFull")
          .forEach(name -> recording.enable("jdk." + name).withThreshold(Duration.ZERO));
      recording.start();
      // Dumping needs call adapters, which must be made while the cache has room.
      recording.dump(Path.of(args[0]));
      List<Object> copies = new ArrayList<>();
      for (int i = 0; i < 800; i++) {
        Class<?> copy = MethodHandles.lookup().defineHiddenClass(copied, true).lookupClass();
        copies.add(copy.getDeclaredConstructor().newInstance());
        // -Xcomp compiles when a call is linked, which only a reflective call does anew.
        copy.getMethod("run").invoke(copies.get(i));
      }
      recording.dump(Path.of(args[0]));
    }
  }
}
