package dev.holdup.producer.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Attaching sends SIGQUIT, on JDK 17 to whatever has the pid. That ends most programs and makes
 * many servers shut down, so the process must first be known to be a JVM that handles it.
 */
final class AttachCheck {
  private static final Path PROC = Path.of("/proc");
  private static final int SIGQUIT_BIT = 2;

  private AttachCheck() {}

  /**
   * @throws WatchException unless attaching is harmless
   */
  static void requireSafe(long pid) {
    if (pid <= 0 || pid > Integer.MAX_VALUE || ProcessHandle.of(pid).isEmpty()) {
      throw new WatchException("there is no process " + pid + "; `jcmd -l` lists the running JVMs");
    }
    if (pid == ProcessHandle.current().pid()) {
      throw new WatchException("process " + pid + " is this watcher itself");
    }
    if (!Files.exists(PROC.resolve("self/maps"))) {
      if (VirtualMachine.list().stream().noneMatch(jvm -> jvm.id().equals(Long.toString(pid)))) {
        throw new WatchException(
            "process " + pid + " is not a JVM that `jcmd -l` lists, so it was left alone");
      }
      return;
    }
    try {
      inspect(pid, PROC.resolve(Long.toString(pid)));
    } catch (AccessDeniedException e) {
      throw new WatchException(
          "process " + pid + " belongs to another user; run Holdup as that user, or use --jmx", e);
    } catch (IOException e) {
      throw new WatchException(
          "cannot inspect process " + pid + ": " + WatchException.rootMessage(e), e);
    }
  }

  private static void inspect(long pid, Path process) throws IOException {
    List<String> status = Files.readAllLines(process.resolve("status"), ISO_8859_1);
    String group = lastWord(status, "Tgid:");
    if (!group.equals(Long.toString(pid))) {
      throw new WatchException(pid + " is a thread of process " + group + ", not a process");
    }
    try (Stream<String> mappings = Files.lines(process.resolve("maps"), ISO_8859_1)) {
      if (mappings.noneMatch(mapping -> mapping.contains("/libjvm.so"))) {
        throw new WatchException(
            "process "
                + pid
                + " ("
                + lastWord(status, "Name:")
                + ") is not a JVM, so it was left alone; `jcmd -l` lists the running JVMs");
      }
    }
    // With -Xrs a JVM leaves the signal alone and listens from its start, so none is sent.
    String innerPid = lastWord(status, "NSpid:");
    boolean listening =
        Files.exists(process.resolve("root/tmp/.java_pid" + (innerPid.isEmpty() ? pid : innerPid)));
    if (!listening && !catchesQuit(lastWord(status, "SigCgt:"))) {
      throw new WatchException(
          "JVM "
              + pid
              + " does not handle SIGQUIT, which attaching needs, so it was left"
              + " alone; if it is not just starting, use --jmx");
    }
  }

  private static boolean catchesQuit(String mask) {
    return !mask.isEmpty()
        && (Character.digit(mask.charAt(mask.length() - 1), 16) >> SIGQUIT_BIT & 1) == 1;
  }

  private static String lastWord(List<String> status, String field) {
    return status.stream()
        .filter(line -> line.startsWith(field))
        .map(line -> line.substring(line.lastIndexOf('\t') + 1).strip())
        .findFirst()
        .orElse("");
  }
}
