package dev.holdup.benchmarks.outages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.common.Commands;
import dev.holdup.benchmarks.common.Jdk;
import dev.holdup.benchmarks.common.LabJvm;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One of the lab's programs, running. */
final class Program implements AutoCloseable {
  private final Jdk jdk;
  private final Child child;
  private final URI url;
  private volatile boolean readingOutput = true;

  /** Returns once it listens. */
  Program(List<String> prefix, Jdk jdk, List<String> jvmOptions, String mainClass)
      throws IOException {
    this.jdk = jdk;
    List<String> command = new ArrayList<>(prefix);
    command.add(jdk.tool("java"));
    command.addAll(LabJvm.OPTIONS);
    command.addAll(jvmOptions);
    child = Child.start(command, "-cp", LabJvm.classPath(), mainClass);
    url = URI.create("http://127.0.0.1:" + child.awaitLine("Listening on ").replaceAll("\\D", ""));
    Thread reader = new Thread(this::readOutput);
    reader.setDaemon(true);
    reader.start();
  }

  private void readOutput() {
    try {
      while (readingOutput && child.process().inputReader(UTF_8).readLine() != null) {
        // As a log collector would.
      }
    } catch (IOException programEnded) {
      // There is nothing more to read.
    }
  }

  URI url() {
    return url;
  }

  long pid() {
    return child.process().pid();
  }

  void stopReadingOutput() {
    readingOutput = false;
  }

  void dumpThreads(Path file) throws IOException {
    Files.writeString(file, Commands.output(jdk.tool("jstack"), "-l", String.valueOf(pid())));
  }

  /** As a user would, with no change to the settings. */
  void startRecording() throws IOException {
    jcmd("JFR.start", "name=lab", "settings=profile");
  }

  void stopRecording(Path file) throws IOException {
    String answer = jcmd("JFR.stop", "name=lab", "filename=" + file.toAbsolutePath());
    if (file.toFile().length() == 0) {
      throw new IOException("the JVM wrote no recording: " + answer);
    }
  }

  private String jcmd(String... words) throws IOException {
    return Commands.output(jdk.tool("jcmd"), String.valueOf(pid()), String.join(" ", words));
  }

  /** A JVM in an outage may never finish an orderly shutdown. */
  @Override
  public void close() {
    child.process().destroyForcibly().onExit().join();
  }
}
