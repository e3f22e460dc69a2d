package dev.holdup.query.http;

import dev.holdup.query.fleet.Fleet;
import dev.holdup.query.fleet.Paged;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A query of the API.
 *
 * @param path below {@link #BASE}
 * @param rowType what a {@link Paged} answer lists; null for any other
 */
record Endpoint(
    String path,
    String description,
    List<Parameter> parameters,
    Class<?> answerType,
    @Nullable Class<?> rowType,
    BiFunction<Request, Fleet, Object> answer) {
  static final String BASE = "/api/v1/";
  static final int DEFAULT_LIMIT = 100;

  /** A list that is filtered by source, label and time, and paged. */
  static Endpoint list(
      String path,
      String description,
      List<Parameter> more,
      Class<?> rowType,
      BiFunction<Request, Fleet, Object> answer) {
    return new Endpoint(
        path,
        description,
        Parameter.join(filteredAndPaged(DEFAULT_LIMIT), more),
        Paged.class,
        rowType,
        answer);
  }

  static List<Parameter> filteredAndPaged(int defaultLimit) {
    return Parameter.join(Parameter.sourcesAndRange(""), Parameter.paging(defaultLimit));
  }
}
