package dev.holdup.cli.local;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.cli.local.EmbeddedRegistry.Version;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/** The requests of Confluent's REST API that its serializers and converters make. */
final class RegistryApi {
  /** An error with Confluent's code, whose first three digits are the HTTP status. */
  static final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    final int code;

    Refusal(int code, String message) {
      super(message);
      this.code = code;
    }

    int status() {
      return code < 1000 ? code : code / 100;
    }
  }

  private final EmbeddedRegistry registry;

  RegistryApi(EmbeddedRegistry registry) {
    this.registry = registry;
  }

  Object get(List<String> path) throws Refusal {
    if (matches(path, "subjects")) {
      return registry.subjects();
    }
    if (matches(path, "subjects", "*", "versions")) {
      return versionsOf(path.get(1)).stream().map(Version::version).toList();
    }
    if (matches(path, "subjects", "*", "versions", "*")) {
      return describe(version(path.get(1), path.get(3)));
    }
    if (matches(path, "schemas", "ids", "*")) {
      return describe(found(version -> String.valueOf(version.id()).equals(path.get(2))));
    }
    if (matches(path, "schemas", "guids", "*")) {
      return describe(found(version -> version.guid().toString().equals(path.get(2))));
    }
    if (matches(path, "schemas", "types")) {
      return List.of("AVRO");
    }
    if (matches(path, "config") || matches(path, "config", "*")) {
      return Map.of("compatibilityLevel", "NONE");
    }
    // Clients also get this for associations, and then name subjects after topics.
    throw notFound();
  }

  Object post(List<String> path, JsonNode body) throws Refusal {
    if (matches(path, "subjects", "*", "versions")) {
      return describe(registry.add(path.get(1), schemaIn(body)));
    }
    if (matches(path, "subjects", "*")) {
      Schema schema = schemaIn(body);
      List<Version> versions = versionsOf(path.get(1));
      return describe(
          found(version -> versions.contains(version) && version.schema().equals(schema)));
    }
    if (matches(path, "compatibility", "subjects", "*", "versions", "*")) {
      var problems =
          SchemaCompatibility.checkReaderWriterCompatibility(
                  schemaIn(body), version(path.get(2), path.get(4)).schema())
              .getResult()
              .getIncompatibilities();
      return Map.of(
          "is_compatible",
          problems.isEmpty(),
          "messages",
          problems.stream().map(problem -> problem.getMessage()).toList());
    }
    throw notFound();
  }

  private static Refusal notFound() {
    return new Refusal(404, "The embedded registry does not have this resource");
  }

  private static boolean matches(List<String> path, String... pattern) {
    return path.size() == pattern.length
        && IntStream.range(0, pattern.length)
            .allMatch(i -> pattern[i].equals("*") || pattern[i].equals(path.get(i)));
  }

  private Version found(Predicate<Version> wanted) throws Refusal {
    return registry.find(wanted).orElseThrow(() -> new Refusal(40403, "Schema not found"));
  }

  private List<Version> versionsOf(String subject) throws Refusal {
    List<Version> versions = registry.versionsOf(subject);
    if (versions.isEmpty()) {
      throw new Refusal(40401, "Subject not found");
    }
    return versions;
  }

  private Version version(String subject, String number) throws Refusal {
    List<Version> versions = versionsOf(subject);
    if (number.equals("latest") || number.equals("-1")) {
      return versions.get(versions.size() - 1);
    }
    if (!number.matches("[1-9]\\d{0,8}")) {
      throw new Refusal(42202, "A version is a positive number or \"latest\"");
    }
    if (Integer.parseInt(number) > versions.size()) {
      throw new Refusal(40402, "Version not found");
    }
    return versions.get(Integer.parseInt(number) - 1);
  }

  private static Schema schemaIn(JsonNode body) throws Refusal {
    if (!body.path("schemaType").asText("AVRO").equals("AVRO")
        || !body.path("references").isEmpty()) {
      throw new Refusal(42201, "The embedded registry takes only Avro schemas without references");
    }
    try {
      return EmbeddedRegistry.portable(new Schema.Parser().parse(body.path("schema").asText()));
    } catch (RuntimeException e) {
      throw new Refusal(42201, "Invalid schema: " + e.getMessage());
    }
  }

  private static Map<String, Object> describe(Version version) {
    return Map.of(
        "subject",
        version.subject(),
        "version",
        version.version(),
        "id",
        version.id(),
        "guid",
        version.guid().toString(),
        "schemaType",
        "AVRO",
        "schema",
        version.schema().toString());
  }
}
