package dev.holdup.cli;

import dev.holdup.kafka.Cluster;
import dev.holdup.producer.publish.Publisher;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "forget", description = "Removes a source from the stores.")
final class ForgetCommand implements Runnable {
  @Parameters(paramLabel = "ID", description = "The source's id, as `ingest` and `report` show it.")
  String sourceId = "";

  @Mixin ClusterOptions clusterOptions = new ClusterOptions();

  @Override
  public void run() {
    Cluster cluster = clusterOptions.cluster();
    try (Publisher publisher = new Publisher(cluster);
        KnownSources sources = new KnownSources(cluster)) {
      if (sources.among(List.of(sourceId)).isEmpty()) {
        throw new CommandException(
            "there is no source '" + sourceId + "'; `holdup report` lists them");
      }
      publisher.forget(sourceId);
      publisher.awaitProcessed(IngestCommand.PATIENCE);
    }
    Console.result("Forgot " + sourceId + ".");
  }
}
