package dev.holdup.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "up",
    description =
        "Runs the whole pipeline on this machine, with an embedded Kafka and schema registry.")
final class UpCommand implements Callable<Integer> {
  @Mixin LocalOptions localOptions = new LocalOptions();

  @Override
  public Integer call() throws IOException {
    try (Lifetime lifetime = new Lifetime()) {
      localOptions.start(lifetime);
      lifetime.await();
    }
    return 0;
  }
}
