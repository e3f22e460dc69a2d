package dev.holdup.cli.local;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.common.utils.internals.Exit;

/**
 * A temporary folder that is removed from under a running broker and job, just before the process
 * exits. Stopping them first would take seconds, to save state that nobody will read.
 */
public final class ScratchFolder implements Closeable {
  private static final int MAX_ROUNDS = 20;

  private final Path path = Files.createTempDirectory("holdup-");

  public ScratchFolder() throws IOException {}

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    // Kafka ends the process, with a status of its own, when it finds its folder gone.
    Exit.Procedure stayPut =
        (status, message) -> {
          while (true) {
            LockSupport.park();
          }
        };
    Exit.setExitProcedure(stayPut);
    Exit.setHaltProcedure(stayPut);
    remove();
  }

  public void remove() {
    try {
      // Under a new name, nothing is added to it. A service may make it anew.
      for (int round = 0; round < MAX_ROUNDS && Files.exists(path); round++) {
        PathUtils.deleteDirectory(
            Files.move(path, path.resolveSibling(path.getFileName() + ".done")));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
