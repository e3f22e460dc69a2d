package dev.holdup.cli.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsConfig;

/** Checks properties that are passed to Kafka against Kafka's own definitions of them. */
final class KafkaProperties {
  /** Login modules, TLS engines and config providers define properties of their own. */
  private static final Pattern OF_A_PLUGIN = Pattern.compile("(sasl|ssl|config\\.providers)\\..*");

  private static final Pattern FOR_ONE_CLIENT =
      Pattern.compile("((main|restore|global)\\.consumer|consumer|producer|admin|topic)\\..*");

  private static final Set<String> OWN =
      Set.of(
          "application.id",
          "application.server",
          "processing.guarantee",
          "state.dir",
          "enable.transactional.statestores");

  private KafkaProperties() {}

  static Map<String, String> ofClients(Setting section) {
    return checked(
        section,
        () ->
            Stream.of(
                AdminClientConfig.configDef(),
                ProducerConfig.configDef(),
                ConsumerConfig.configDef()),
        OF_A_PLUGIN);
  }

  static Map<String, String> ofStreams(Setting section) {
    section
        .properties()
        .forEach(
            (key, setting) -> {
              if (OWN.contains(key)) {
                throw setting.invalid("is set by Holdup, which relies on it");
              }
            });
    return checked(
        section,
        () ->
            Stream.of(
                StreamsConfig.configDef(), ProducerConfig.configDef(), ConsumerConfig.configDef()),
        FOR_ONE_CLIENT);
  }

  private static Map<String, String> checked(
      Setting section, Supplier<Stream<ConfigDef>> definitions, Pattern unchecked) {
    Map<String, String> properties = new HashMap<>();
    section
        .properties()
        .forEach(
            (key, setting) -> {
              String value = setting.text().orElse("");
              Optional<ConfigDef.ConfigKey> definition =
                  definitions
                      .get()
                      .map(all -> all.configKeys().get(key))
                      .filter(Objects::nonNull)
                      .findFirst();
              if (definition.isPresent()) {
                check(setting, definition.get(), value);
              } else if (!unchecked.matcher(key).matches()) {
                throw setting.invalid("Kafka has no such property");
              }
              properties.put(key, value);
            });
    return properties;
  }

  private static void check(Setting setting, ConfigDef.ConfigKey definition, String value) {
    try {
      Object parsed = ConfigDef.parseType(definition.name, value, definition.type);
      if (definition.validator != null) {
        definition.validator.ensureValid(definition.name, parsed);
      }
    } catch (org.apache.kafka.common.config.ConfigException e) {
      throw setting.invalid(String.valueOf(e.getMessage()));
    }
  }
}
