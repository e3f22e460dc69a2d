package dev.holdup.benchmarks.watch;

import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.common.Commands;
import dev.holdup.benchmarks.common.Pipeline;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/** What a target pays for: Holdup, or for comparison the JDK's recorder alone. */
record Onlooker(String name, Start start) {
  static final String RECORDER = "jfr-(none|default|profile)";

  interface Start {
    /** Closing the result stops it. */
    Closeable lookAt(Target target) throws IOException;
  }

  static Onlooker watcher(Pipeline up, Way way) {
    return new Onlooker(
        way.toString(),
        target -> {
          Child watcher = way.watch(up, target);
          watcher.discardOutput();
          return watcher::close;
        });
  }

  /** The name ends with that of the recording's settings. */
  static Onlooker recorder(String name) {
    return new Onlooker(
        name,
        target -> {
          jcmd(target, "JFR.start name=peer settings=" + name.substring(name.indexOf('-') + 1));
          return () -> jcmd(target, "JFR.stop name=peer");
        });
  }

  private static void jcmd(Target target, String command) throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Commands.output(jcmd, String.valueOf(target.child().process().pid()), command);
  }
}
