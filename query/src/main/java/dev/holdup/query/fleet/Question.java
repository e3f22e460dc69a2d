package dev.holdup.query.fleet;

import dev.holdup.topology.store.SourceView;
import java.util.List;
import java.util.stream.Stream;

/**
 * What each instance is asked about its own partitions. Questions and answers are records, because
 * they travel between instances as JSON.
 *
 * @param <A> the answer for some partitions
 */
public interface Question<A> {
  Sources sources();

  A answer(Share share);

  /** The answer for the partitions of both. It may reuse its arguments. */
  A merge(A first, A second);

  /**
   * The selected sources of one instance's partitions, and those partitions' count of dead letters.
   */
  record Share(List<SourceView> sources, long deadLetters) {
    /** The sources that cover some of the range. */
    public Stream<SourceView> within(Range range) {
      return sources.stream().filter(source -> Range.of(source).overlaps(range));
    }
  }
}
