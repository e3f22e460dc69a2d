package dev.holdup.query.fleet;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param from the start of the range that was used; left out if it is open, as is {@code to}
 * @param totalRows on all pages
 */
public record Paged<T>(
    @Nullable String from,
    @Nullable String to,
    long totalRows,
    int offset,
    int limit,
    List<T> rows,
    @JsonUnwrapped Coverage coverage) {
  public static <T> Paged<T> of(
      Range range, long totalRows, Slice slice, List<T> rows, Fleet fleet) {
    return new Paged<>(
        range.fromText(),
        range.toText(),
        totalRows,
        slice.offset(),
        slice.limit(),
        rows,
        fleet.coverage());
  }
}
