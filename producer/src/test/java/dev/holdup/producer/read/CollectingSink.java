package dev.holdup.producer.read;

import dev.holdup.event.TraceEvent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Keeps all that a reader says. */
public final class CollectingSink implements TraceSink {
  public final List<TraceEvent> events = new ArrayList<>();
  public final List<String> sources = new ArrayList<>();
  public final List<String> chunks = new ArrayList<>();
  public final List<Long> covered = new ArrayList<>();
  public final Map<String, Long> counters = new TreeMap<>();
  public final Map<String, String> settings = new TreeMap<>();
  public final List<String> blindSpots = new ArrayList<>();
  public final List<String> damage = new ArrayList<>();
  public Long wallClockOffsetNanos;

  public static CollectingSink read(TraceFormat format, byte[] content, ReadOptions options)
      throws IOException {
    CollectingSink sink = new CollectingSink();
    format.read(new TraceInput("test", new ByteArrayInputStream(content)), options, sink);
    return sink;
  }

  public <T> List<T> eventsOf(Class<T> type) {
    return events.stream().filter(type::isInstance).map(type::cast).toList();
  }

  @Override
  public void source(String identity) {
    sources.add(identity);
  }

  @Override
  public void chunk(String id) {
    chunks.add(id);
  }

  @Override
  public void wallClock(long offsetNanos) {
    wallClockOffsetNanos = offsetNanos;
  }

  @Override
  public void covers(long timeNanos) {
    covered.add(timeNanos);
  }

  @Override
  public void event(TraceEvent event) {
    events.add(event);
  }

  @Override
  public void count(String counter, long amount) {
    counters.merge(counter, amount, Long::sum);
  }

  @Override
  public void setting(String name, String value) {
    settings.put(name, value);
  }

  @Override
  public void blindSpot(String sentence) {
    blindSpots.add(sentence);
  }

  @Override
  public void damage(String sentence) {
    damage.add(sentence);
  }
}
