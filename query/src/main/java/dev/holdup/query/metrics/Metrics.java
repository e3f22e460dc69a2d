package dev.holdup.query.metrics;

import dev.holdup.query.fleet.Copies;
import dev.holdup.query.metrics.SourceFigures.Line;
import dev.holdup.topology.aggregate.SeriesKey;
import dev.holdup.topology.store.Counter;
import dev.holdup.topology.store.SourceView;
import dev.holdup.topology.store.StoreReader;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.InvalidStateStoreException;

/**
 * Reads the metrics from this instance's active partitions at each scrape, so that a sum over all
 * instances counts everything once.
 *
 * <p>A counter never falls, although sources expire: it grows by what each source has gained since
 * the last scrape. It is labelled with its partition, so that a partition that moves here starts a
 * new series and makes no jump in an old one.
 */
public final class Metrics {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";
  private static final int MAX_SERVICES = 50;
  private static final int MAX_COUNTER_NAMES = 150;

  private final Copies copies;
  private final Map<Integer, PartitionFigures> partitions = new HashMap<>();
  private final Map<Line, LongSupplier> deliveries = new ConcurrentHashMap<>();
  private final Set<String> services = new HashSet<>();
  private final Set<String> counterNames =
      Stream.of(Counter.values())
          .map(Counter::label)
          .collect(Collectors.toCollection(HashSet::new));

  public Metrics(Copies copies) {
    this.copies = copies;
  }

  /** Adds one of a receiver's counters. */
  public void countDeliveries(String receiver, String outcome, LongSupplier count) {
    deliveries.put(
        new Line(Metric.DELIVERIES, Tags.of("receiver", receiver, "outcome", outcome)), count);
  }

  /** In Prometheus's text format. */
  public synchronized String scrape() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    Map<Integer, Long> lag = copies.lagRecords();
    for (int partition = 0; partition < copies.partitions(); partition++) {
      PartitionFigures figures =
          partitions.computeIfAbsent(partition, unused -> new PartitionFigures());
      try {
        figures.update(copies.reader(partition, false));
      } catch (InvalidStateStoreException notActiveHere) {
        // During a rebalance even the partitions that stay cannot be read, and their counters must
        // not start again.
        if (copies.isRunning()) {
          partitions.remove(partition);
        }
        continue;
      }
      Tags place = Tags.of("partition", Integer.toString(partition));
      figures.counters.forEach((line, value) -> counter(registry, line, place, value));
      figures.gauges.forEach(
          (line, value) -> gauge(registry, line.metric(), line.tags().and(place), value));
      Long behind = lag.get(partition);
      if (behind != null) {
        gauge(registry, Metric.CONSUMER_LAG, place, behind);
      }
    }
    deliveries.forEach(
        (line, count) -> counter(registry, line, Tags.empty(), (double) count.getAsLong()));
    gauge(registry, Metric.READY, Tags.empty(), copies.isRunning() ? 1 : 0);
    return registry.scrape(CONTENT_TYPE);
  }

  private static void counter(
      PrometheusMeterRegistry registry, Line line, Tags more, double value) {
    io.micrometer.core.instrument.Counter.builder(line.metric().meterName)
        .description(line.metric().help)
        .tags(line.tags().and(more))
        .register(registry)
        .increment(value);
  }

  private static void gauge(
      PrometheusMeterRegistry registry, Metric metric, Tags tags, Number value) {
    Gauge.builder(metric.meterName, () -> value)
        .description(metric.help)
        .tags(tags)
        .register(registry);
  }

  private static String admit(Set<String> known, int max, String value) {
    if (known.size() < max) {
      known.add(value);
    }
    return known.contains(value) ? value : SeriesKey.OTHER;
  }

  private final class PartitionFigures {
    private final Map<Line, Double> counters = new HashMap<>();
    private final Map<Line, Double> gauges = new HashMap<>();
    private Map<String, SourceFigures> sources = Map.of();

    /** If reading fails midway, nothing has changed. */
    void update(StoreReader store) {
      Map<String, SourceFigures> current = new HashMap<>();
      store.sources().forEach(source -> current.put(source.info().getId(), figuresOf(source)));
      counters.put(new Line(Metric.DEAD_LETTERS, Tags.empty()), (double) store.deadLetters());
      gauges.clear();
      current.forEach(
          (id, figures) -> {
            SourceFigures before = sources.get(id);
            figures
                .counters()
                .forEach(
                    (line, value) ->
                        counters.merge(
                            line,
                            Math.max(
                                0,
                                value
                                    - (before == null
                                        ? 0
                                        : before.counters().getOrDefault(line, 0.0))),
                            Double::sum));
            figures.gauges().forEach((line, value) -> gauges.merge(line, value, Double::sum));
          });
      sources = current;
    }

    private SourceFigures figuresOf(SourceView source) {
      SourceFigures before = sources.get(source.info().getId());
      if (before != null && source.hasEnded() && before.info().equals(source.info())) {
        return before;
      }
      return SourceFigures.of(
          source,
          admit(services, MAX_SERVICES, source.info().getLabels().getOrDefault("service", "")),
          name -> admit(counterNames, MAX_COUNTER_NAMES, name));
    }
  }
}
