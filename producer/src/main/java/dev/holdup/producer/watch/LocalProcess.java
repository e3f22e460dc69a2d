package dev.holdup.producer.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A process on this machine, as the watcher sees it. Most of this needs Linux's {@code /proc}. */
record LocalProcess(ProcessHandle handle) {
  private static final Path PROC = Path.of("/proc");
  static final boolean HAS_PROC = Files.exists(PROC.resolve("self/maps"));

  /** Linux gives a process's start to within a second, and the JVM starts just after. */
  private static final Duration START_TOLERANCE = Duration.ofSeconds(3);

  /** The process of a JVM that describes itself so over JMX, if it is on this machine. */
  static Optional<LocalProcess> matching(JvmIdentity jvm) {
    long pid = jvm.processId();
    Instant start = Instant.ofEpochMilli(jvm.startMillis());
    String self = ManagementFactory.getRuntimeMXBean().getName();
    if (pid == 0
        || pid == ProcessHandle.current().pid()
        || !jvm.pidAtHost().equals(pid + self.substring(self.indexOf('@')))) {
      return Optional.empty();
    }
    return ProcessHandle.of(pid)
        .filter(
            process ->
                Duration.between(process.info().startInstant().orElse(Instant.EPOCH), start)
                        .abs()
                        .compareTo(START_TOLERANCE)
                    < 0)
        .map(LocalProcess::new);
  }

  long pid() {
    return handle.pid();
  }

  Path file(String name) {
    return PROC.resolve(Long.toString(pid())).resolve(name);
  }

  /** 0 once it has gone. */
  long cpuNanos() {
    return handle.info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
  }

  /** Also if its parent has not collected it yet, or another process has its pid by now. */
  boolean hasExited() {
    try {
      return !handle.isAlive() || (HAS_PROC && status("State").matches("[ZX].*"));
    } catch (IOException e) {
      return !handle.isAlive();
    }
  }

  /** A field of its status, or "". Several values are separated by tabs. */
  String status(String field) throws IOException {
    return Files.readAllLines(file("status"), ISO_8859_1).stream()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1).strip())
        .findFirst()
        .orElse("");
  }

  /** The pid that it knows itself by. */
  long innerPid() throws IOException {
    String pids = status("NSpid");
    return pids.isEmpty() ? pid() : Long.parseLong(pids.substring(pids.lastIndexOf('\t') + 1));
  }

  UserPrincipal user() throws IOException {
    return FileSystems.getDefault()
        .getUserPrincipalLookupService()
        .lookupPrincipalByName(status("Uid").split("\t", 3)[1]);
  }

  /**
   * Such as "pid:[4026532201]", or "" if it shares this namespace with the watcher.
   *
   * @param kind "pid" or "net"
   */
  String foreignNamespace(String kind) throws IOException {
    Path own = PROC.resolve("self/ns/" + kind);
    if (!Files.isSymbolicLink(own)) {
      return "";
    }
    Path its = Files.readSymbolicLink(file("ns/" + kind));
    return its.equals(Files.readSymbolicLink(own)) ? "" : its.toString();
  }

  ConfinedFolder folder(String innerPath) throws IOException {
    return ConfinedFolder.open(file("root"), innerPath);
  }

  /** HotSpot's, which is not {@code java.io.tmpdir}. */
  ConfinedFolder temporaryFolder() throws IOException {
    return folder("/tmp");
  }
}
