package dev.holdup.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.cli.demo.Shop;
import dev.holdup.producer.publish.Publisher;
import dev.holdup.producer.watch.Target;
import dev.holdup.producer.watch.WatchOptions;
import dev.holdup.producer.watch.Watcher;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Runs `up`, and watches a sample JVM that misbehaves.")
final class DemoCommand implements Callable<Integer> {
  @Mixin LocalOptions localOptions = new LocalOptions();

  @Override
  public Integer call() throws IOException {
    try (Lifetime lifetime = new Lifetime()) {
      Instance instance = localOptions.start(lifetime);
      Process shop = startShop();
      lifetime.own(() -> shop.getOutputStream().close());
      BufferedReader announcements = shop.inputReader(UTF_8);
      String greeting = announcements.readLine();
      if (greeting == null) {
        throw new CommandException("the sample JVM did not start");
      }
      Publisher publisher = lifetime.own(new Publisher(instance.cluster()));
      WatchOptions options =
          new WatchOptions(
              "shop", Map.of("service", "shop"), WatchOptions.DEFAULT_THRESHOLD, Console::problem);
      Watcher watcher = lifetime.own(Watcher.start(Target.attach(shop.pid()), publisher, options));
      Console.note(
          "Watching a sample JVM as source "
              + watcher.sourceId()
              + ". Alerts are printed as they fire. See also "
              + instance.url()
              + " and `holdup report --url "
              + instance.url()
              + "`.");
      Console.note("shop: " + greeting);
      Thread narrator =
          new Thread(
              () -> announcements.lines().forEach(line -> Console.note("shop: " + line)),
              "narrator");
      narrator.setDaemon(true);
      narrator.start();
      shop.outputWriter(UTF_8).append('\n').flush();
      lifetime.await();
    }
    return 0;
  }

  /** The serial collector's pauses are long enough to alert on, however many cores there are. */
  private static Process startShop() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-Xmx300m",
            "-cp",
            System.getProperty("java.class.path"),
            Shop.class.getName())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }
}
