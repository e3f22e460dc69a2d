package dev.holdup.query.fleet;

import dev.holdup.topology.store.SourceView;
import dev.holdup.topology.store.StoreReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.streams.errors.InvalidStateStoreException;

/** What one instance could say, and for which of the partitions that it was asked about. */
public record LocalAnswer<A>(List<Integer> partitions, int sources, A answer) {
  /**
   * Answers for those of the partitions that are here; {@code stale} admits standby and restoring
   * copies.
   */
  public static <A> LocalAnswer<A> of(
      Copies copies, Question<A> question, Collection<Integer> asked, boolean stale) {
    List<Integer> present = new ArrayList<>();
    List<SourceView> sources = new ArrayList<>();
    long deadLetters = 0;
    for (int partition : asked) {
      try {
        StoreReader store = copies.reader(partition, stale);
        long rejected = store.deadLetters();
        sources.addAll(question.sources().in(store));
        deadLetters += rejected;
        present.add(partition);
      } catch (InvalidStateStoreException notHere) {
        // The partition is left out of the answer's list, so the asker tries elsewhere.
      }
    }
    try {
      return new LocalAnswer<>(
          present, sources.size(), question.answer(new Question.Share(sources, deadLetters)));
    } catch (InvalidStateStoreException movedMeanwhile) {
      return new LocalAnswer<>(List.of(), 0, question.answer(new Question.Share(List.of(), 0)));
    }
  }
}
