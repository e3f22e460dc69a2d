package dev.holdup.topology.rules;

import dev.holdup.topology.aggregate.SeriesKey;

/**
 * What an incident is about.
 *
 * @param name tells incidents apart
 * @param what the same in a form that fits a sentence
 */
public record Subject(String name, String what) {
  static final Subject OTHER = named(SeriesKey.OTHER);

  public static Subject named(String name) {
    return new Subject(name, name);
  }
}
