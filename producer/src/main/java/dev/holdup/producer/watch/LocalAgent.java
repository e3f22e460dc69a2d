package dev.holdup.producer.watch;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;

/** The JMX agent of a JVM on this machine, and the name of that JVM's main class or jar. */
record LocalAgent(String url, String program) {
  /** Starts the agent unless it runs. It takes connections from this machine only. */
  static LocalAgent start(long pid) {
    AttachCheck.requireSafe(pid);
    try {
      VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
      try {
        return new LocalAgent(
            jvm.startLocalManagementAgent(),
            program(jvm.getSystemProperties().getProperty("sun.java.command", "")));
      } finally {
        jvm.detach();
      }
    } catch (AttachNotSupportedException | IOException e) {
      throw new WatchException(
          "JVM " + pid + " refused the attach (" + WatchException.rootMessage(e) + "); try --jmx",
          e);
    }
  }

  /** Only the first word: the rest are the program's arguments, which may be secret. */
  private static String program(String command) {
    String main = command.split(" ", 2)[0].replaceFirst(".*[/\\\\]", "");
    return main.endsWith(".jar") ? main : main.substring(main.lastIndexOf('.') + 1);
  }
}
