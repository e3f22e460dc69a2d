package dev.holdup.benchmarks.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A process that the benchmark talks to line by line. Its errors come with its output. */
record Child(Process process) implements AutoCloseable {
  static Child start(List<String> command, String... more) throws IOException {
    Process process =
        new ProcessBuilder(Stream.concat(command.stream(), Stream.of(more)).toList())
            .redirectErrorStream(true)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return new Child(process);
  }

  String ask(String line) throws IOException {
    process.outputWriter(UTF_8).append(line).append('\n').flush();
    return awaitLine();
  }

  /** The next line that contains all of these. */
  String awaitLine(String... parts) throws IOException {
    String previous = "";
    for (String line; (line = process.inputReader(UTF_8).readLine()) != null; previous = line) {
      if (Stream.of(parts).allMatch(line::contains)) {
        return line;
      }
    }
    throw new IOException("a process ended before it said " + List.of(parts) + ": " + previous);
  }

  /** Keeps a full pipe from stopping the process. */
  void discardOutput() {
    Thread reader = new Thread(() -> process.inputReader(UTF_8).lines().forEach(line -> {}));
    reader.setDaemon(true);
    reader.start();
  }

  long cpuNanos() {
    return process.info().totalCpuDuration().orElseThrow().toNanos();
  }

  /** Linux only. */
  long peakResidentMebibytes() throws IOException {
    try (Stream<String> status = Files.lines(Path.of("/proc/" + process.pid() + "/status"))) {
      return status
              .filter(line -> line.startsWith("VmHWM:"))
              .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
              .sum()
          / 1024;
    }
  }

  @Override
  public void close() {
    process.toHandle().destroy();
    process.onExit().join();
  }
}
