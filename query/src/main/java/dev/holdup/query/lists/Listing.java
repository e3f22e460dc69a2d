package dev.holdup.query.lists;

import dev.holdup.query.fleet.Fleet;
import dev.holdup.query.fleet.Paged;
import dev.holdup.query.fleet.Question;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Top;
import dev.holdup.topology.store.SourceView;
import java.util.Comparator;
import java.util.List;

/**
 * A list to which each source adds its own items. An instance sends only those that could be on the
 * page.
 */
public interface Listing<T> extends Question<Top<T>> {
  Range range();

  Slice slice();

  /** A total order, so that pages neither overlap nor skip. */
  Comparator<T> order();

  List<T> itemsOf(SourceView source);

  @Override
  default Top<T> answer(Share share) {
    return Top.of(share.within(range()).map(this::itemsOf), order(), slice().end());
  }

  @Override
  default Top<T> merge(Top<T> first, Top<T> second) {
    return first.plus(second, order(), slice().end());
  }

  default Paged<T> page(Fleet fleet) {
    Top<T> top = fleet.ask(this);
    return Paged.of(range(), top.total(), slice(), slice().of(top.first()), fleet);
  }
}
