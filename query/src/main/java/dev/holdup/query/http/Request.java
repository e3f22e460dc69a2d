package dev.holdup.query.http;

import static java.util.Objects.requireNonNull;

import dev.holdup.query.fleet.QueryException;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Slice;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.fleet.Steps;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A request's query parameters. A mistake in one is an error that names it, never a wider answer.
 */
final class Request {
  static final int MAX_LIMIT = 10_000;
  static final int MAX_OFFSET = 50_000;
  private static final Pattern DURATION = Pattern.compile("([1-9]\\d{0,8})([smhd])");
  private static final Map<String, Long> UNIT_SECONDS =
      Map.of("s", 1L, "m", 60L, "h", 3_600L, "d", 86_400L);

  private final Map<String, List<String>> values;
  private final Instant now = Instant.now();

  Request(Map<String, List<String>> values, List<Parameter> known) {
    this.values = values;
    values.forEach(
        (name, given) -> {
          Parameter parameter =
              known.stream()
                  .filter(candidate -> candidate.name().equals(name))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          QueryException.badRequest(
                              "unknown parameter '"
                                  + name
                                  + "'; here there are "
                                  + (known.isEmpty()
                                      ? "none"
                                      : known.stream()
                                          .map(Parameter::name)
                                          .collect(Collectors.joining(", ")))));
          if (given.size() != 1 && !(parameter.type().equals("array") && given.size() > 1)) {
            throw invalid(name, "needs one value");
          }
          List<String> choices =
              parameter.type().equals("boolean") ? List.of("true", "false") : parameter.choices();
          if (!choices.isEmpty() && !choices.containsAll(given)) {
            throw invalid(name, "is one of " + String.join(", ", choices));
          }
        });
  }

  List<String> all(String name) {
    return values.getOrDefault(name, List.of());
  }

  Optional<String> text(String name) {
    return all(name).stream().findFirst();
  }

  String required(String name) {
    return text(name).orElseThrow(() -> invalid(name, "is missing"));
  }

  boolean flag(String name) {
    return all(name).contains("true");
  }

  /** The values of those of the parameters that are given; each name is followed by the suffix. */
  Map<String, Set<String>> given(Collection<String> names, String suffix) {
    return names.stream()
        .filter(name -> values.containsKey(name + suffix))
        .collect(Collectors.toMap(name -> name, name -> Set.copyOf(all(name + suffix))));
  }

  /** What is given with the prefix replaces what is given without: the ids, or a label's values. */
  Sources sources(String prefix) {
    Map<String, Set<String>> labels = labels("label");
    labels.putAll(labels(prefix + "label"));
    return new Sources(Set.copyOf(all(own(prefix, "source"))), labels);
  }

  Map<String, Set<String>> labels(String name) {
    Map<String, Set<String>> labels = new HashMap<>();
    for (String label : all(name)) {
      String[] parts = label.split("=", 2);
      if (parts.length < 2 || parts[0].isEmpty()) {
        throw invalid(name, "is KEY=VALUE, not '" + label + "'");
      }
      labels.computeIfAbsent(parts[0], unused -> new HashSet<>()).add(parts[1]);
    }
    return labels;
  }

  Range range(String prefix) {
    // A fixed start may lie in a short recording of years ago, so its age says nothing of the
    // length.
    boolean startsAgo = text(own(prefix, "from")).orElse("").startsWith("-");
    return Range.snapped(
        time(own(prefix, "from")), time(own(prefix, "to")), startsAgo ? now : null);
  }

  private String own(String prefix, String name) {
    return values.containsKey(prefix + name) ? prefix + name : name;
  }

  private @Nullable Instant time(String name) {
    return text(name)
        .map(
            text -> {
              try {
                return text.startsWith("-")
                    ? now.minus(duration(name, text.substring(1)))
                    : OffsetDateTime.parse(text).toInstant();
              } catch (DateTimeParseException e) {
                throw invalid(
                    name, "is a time such as 2027-01-02T06:04:00Z or -15m, not '" + text + "'");
              }
            })
        .orElse(null);
  }

  long stepNanos(long absent) {
    return text("step")
        .map(
            text ->
                text.equals("auto")
                    ? Steps.AUTO
                    : TimeUnit.NANOSECONDS.convert(duration("step", text)))
        .orElse(absent);
  }

  private static Duration duration(String name, String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw invalid(name, "needs a duration such as 10s, 15m, 1h or 7d, not '" + text + "'");
    }
    return Duration.ofSeconds(
        Long.parseLong(parts.group(1)) * requireNonNull(UNIT_SECONDS.get(parts.group(2))));
  }

  Slice slice(int defaultLimit) {
    return new Slice(number("offset", 0, MAX_OFFSET), number("limit", defaultLimit, MAX_LIMIT));
  }

  private int number(String name, int absent, int max) {
    return text(name)
        .map(
            text -> {
              if (!text.matches("\\d{1,9}") || Integer.parseInt(text) > max) {
                throw invalid(name, "is a whole number from 0 to " + max);
              }
              return Integer.valueOf(text);
            })
        .orElse(absent);
  }

  private static QueryException invalid(String name, String why) {
    return QueryException.badRequest("'" + name + "' " + why);
  }
}
