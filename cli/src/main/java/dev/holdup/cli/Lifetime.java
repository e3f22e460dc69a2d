package dev.holdup.cli;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a command has started. It is closed once, last first, when the command ends or on Ctrl-C.
 */
public final class Lifetime implements AutoCloseable {
  private static volatile boolean interrupted;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Object closing = new Object();

  public Lifetime() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::interrupt, "shutdown"));
  }

  /** Whether the process has been told to stop. */
  static boolean isInterrupted() {
    return interrupted;
  }

  private void interrupt() {
    interrupted = true;
    close();
  }

  public <T extends AutoCloseable> T own(T resource) {
    synchronized (started) {
      started.push(resource);
    }
    return resource;
  }

  /** Makes {@link #await} throw. */
  public void fail(Throwable cause) {
    ended.completeExceptionally(cause);
  }

  /** Returns when the process is told to stop. */
  public void await() {
    ended.join();
  }

  /** Waits for the work, unless the lifetime ends or fails first. */
  public <T> T await(CompletableFuture<T> work) {
    CompletableFuture.anyOf(work, ended).join();
    if (!work.isDone()) {
      throw new CommandException("stopped");
    }
    return work.join();
  }

  @Override
  public void close() {
    ended.complete(null);
    // Whichever of the command and the shutdown hook comes second waits for the first.
    synchronized (closing) {
      for (AutoCloseable resource; (resource = next()) != null; ) {
        try {
          resource.close();
        } catch (Exception e) {
          Failures.report(e);
        }
      }
    }
  }

  private @Nullable AutoCloseable next() {
    synchronized (started) {
      return started.poll();
    }
  }
}
