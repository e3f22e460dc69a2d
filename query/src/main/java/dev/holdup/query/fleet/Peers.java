package dev.holdup.query.fleet;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The way to the other instances. */
public interface Peers {
  /** For an instance that is known to be alone. */
  Peers NONE =
      new Peers() {
        @Override
        public <A> CompletableFuture<LocalAnswer<A>> ask(
            String address, Question<A> question, List<Integer> partitions, boolean stale) {
          return CompletableFuture.failedFuture(new IOException("this instance asks no others"));
        }
      };

  /** Asks the instance at a host and port about its own copies. It asks nobody else in turn. */
  <A> CompletableFuture<LocalAnswer<A>> ask(
      String address, Question<A> question, List<Integer> partitions, boolean stale);
}
