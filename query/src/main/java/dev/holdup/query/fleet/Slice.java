package dev.holdup.query.fleet;

import java.util.List;

/** Which part of a ranked list is wanted. */
public record Slice(int offset, int limit) {
  public int end() {
    return offset + limit;
  }

  public <T> List<T> of(List<T> ranked) {
    return ranked.subList(Math.min(offset, ranked.size()), Math.min(end(), ranked.size()));
  }
}
