package dev.holdup.kafka;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/**
 * Where Holdup's topics and schemas are.
 *
 * @param kafkaProperties for every Kafka client: {@code bootstrap.servers}, and any SASL or TLS
 *     settings
 */
public record Cluster(Map<String, String> kafkaProperties, SchemaRegistry registry, Topics topics) {
  public static Cluster at(String bootstrapServers, String registryUrl) {
    return new Cluster(
        Map.of("bootstrap.servers", bootstrapServers),
        new RegistryClient(URI.create(registryUrl), Map.of()),
        Topics.DEFAULT);
  }

  public String bootstrapServers() {
    return kafkaProperties.getOrDefault("bootstrap.servers", "");
  }

  /** A client's own defaults, overridden by the user's properties. */
  public Map<String, Object> clientProperties(Map<String, ?> defaults) {
    Map<String, Object> properties = new HashMap<>(defaults);
    properties.put("enable.metrics.push", false);
    properties.putAll(kafkaProperties);
    return properties;
  }

  /** Leaves out the properties, which can hold passwords. */
  @Override
  public String toString() {
    return bootstrapServers();
  }
}
