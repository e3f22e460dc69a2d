package dev.holdup.query.http;

import java.util.List;
import java.util.stream.Stream;

/**
 * A query parameter, as it is checked and as the OpenAPI document describes it.
 *
 * @param type a JSON Schema type; "array" for text that can repeat
 * @param choices the allowed values; empty for any
 */
record Parameter(String name, String type, List<String> choices, String description) {
  static Parameter text(String name, String description) {
    return new Parameter(name, "string", List.of(), description);
  }

  static Parameter repeated(String name, String description) {
    return new Parameter(name, "array", List.of(), description);
  }

  static Parameter flag(String name, String description) {
    return new Parameter(name, "boolean", List.of(), description);
  }

  Parameter among(List<String> values) {
    return new Parameter(name, type, values, description);
  }

  /** With a prefix such as "baseline.", or none. */
  static List<Parameter> sourcesAndRange(String prefix) {
    return List.of(
        repeated(prefix + "source", "Only the sources with one of these ids."),
        repeated(
            prefix + "label",
            "KEY=VALUE. A source must match every key, with any of the values given for it."),
        text(
            prefix + "from",
            "An ISO 8601 time, or a time ago such as -15m. It is moved back to a whole window, minute or hour. Default: the start of the data."),
        text(
            prefix + "to",
            "As from, but moved forward, and excluded. Default: the end of the data."));
  }

  static List<Parameter> paging(int defaultLimit) {
    return List.of(
        new Parameter(
            "limit",
            "integer",
            List.of(),
            "Rows on the page, at most " + Request.MAX_LIMIT + ". Default: " + defaultLimit + "."),
        new Parameter(
            "offset", "integer", List.of(), "Rows to skip, at most " + Request.MAX_OFFSET + "."));
  }

  static List<Parameter> join(List<Parameter> first, List<Parameter> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
