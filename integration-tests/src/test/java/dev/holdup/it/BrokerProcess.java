package dev.holdup.it;

import dev.holdup.cli.local.EmbeddedBroker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A Kafka broker in a process of its own, so that a test can kill it. */
public final class BrokerProcess implements AutoCloseable {
  private static final String READY = "broker ready";

  private final int port;
  private final List<Object> arguments = new ArrayList<>();
  private Program program;

  /** Does not wait, because the brokers of one cluster need each other to start. */
  public BrokerProcess(Path folder, int port, Map<String, String> overrides) {
    this.port = port;
    arguments.addAll(List.of(folder, port));
    overrides.forEach((key, value) -> arguments.addAll(List.of(key, value)));
    start();
  }

  public static void main(String[] args) {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
    Map<String, String> overrides = new HashMap<>();
    for (int i = 2; i < args.length; i += 2) {
      overrides.put(args[i], args[i + 1]);
    }
    EmbeddedBroker.start(Path.of(args[0]), Integer.parseInt(args[1]), overrides);
    System.out.println(READY);
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public void start() {
    program = new Program(Program.java(BrokerProcess.class, arguments.toArray()));
  }

  public BrokerProcess awaitReady() {
    program.awaitOutput(READY);
    return this;
  }

  public void kill() {
    program.kill();
  }

  @Override
  public void close() {
    kill();
  }
}
