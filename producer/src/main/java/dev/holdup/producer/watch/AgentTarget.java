package dev.holdup.producer.watch;

import dev.holdup.event.TraceEvent;
import dev.holdup.producer.read.TraceSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.Consumer;

/** A JVM on this machine into which the agent has been loaded. */
final class AgentTarget extends Target {
  final LocalProcess process;
  final AgentLease lease;

  /** Those that the JVM may use. */
  final int cores;

  private AgentTarget(JvmIdentity jvm, LocalProcess process, AgentLease lease, int cores) {
    super(jvm);
    this.cores = cores;
    this.process = process;
    this.lease = lease;
  }

  static AgentTarget load(LocalProcess process, String program) throws IOException {
    try {
      return load(process, program, AgentJar.find());
    } catch (AgentJar.MissingException e) {
      throw new WatchException(e.getMessage() + ", or use --no-agent", e);
    }
  }

  static AgentTarget load(LocalProcess process, String program, Path jar) throws IOException {
    AgentLease lease = AgentLease.load(process, jar);
    try {
      Properties status = lease.status();
      JvmIdentity jvm =
          new JvmIdentity(
              program,
              status.getProperty("pidAtHost", ""),
              Long.parseLong(status.getProperty("startMillis", "")),
              process.foreignNamespace("pid"));
      return new AgentTarget(
          jvm, process, lease, Short.parseShort(status.getProperty("cores", "1")));
    } catch (IOException | RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  @Override
  View view(
      TraceSink sink, Consumer<TraceEvent> observer, Routines routines, WatchOptions options) {
    return new AgentView(this, sink, observer, options);
  }

  @Override
  public void close() {
    try {
      lease.close();
    } catch (IOException lastOrderNotWritten) {
      // The lock has gone all the same, and the agent leaves.
    }
  }
}
