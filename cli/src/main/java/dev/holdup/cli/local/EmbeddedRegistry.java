package dev.holdup.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdup.cli.CommandException;
import dev.holdup.kafka.RegistryClient;
import dev.holdup.kafka.SchemaRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A schema registry in one file. Ids count from 1 and never change. Thread-safe. */
public final class EmbeddedRegistry implements SchemaRegistry {
  private static final int MAX_VERSIONS = 1000;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** One version of one subject. */
  record Version(String subject, int version, int id, Schema schema) {
    UUID guid() {
      return UUID.nameUUIDFromBytes(schema.toString().getBytes(UTF_8));
    }
  }

  private final @Nullable Path file;
  private final List<Version> versions = new CopyOnWriteArrayList<>();

  /**
   * @param file null to keep nothing
   */
  public EmbeddedRegistry(@Nullable Path file) {
    this.file = file;
    if (file != null && Files.exists(file)) {
      try {
        for (JsonNode saved : JSON.readTree(file.toFile())) {
          versions.add(
              new Version(
                  saved.path("subject").asText(),
                  saved.path("version").asInt(),
                  saved.path("id").asInt(),
                  new Schema.Parser().parse(saved.path("schema").toString())));
        }
      } catch (IOException | AvroRuntimeException e) {
        throw new CommandException(
            file
                + " is damaged; without it the topics beside it cannot be read, so restore it or start with a new folder",
            e);
      }
    }
  }

  @Override
  public int register(String subject, Schema schema) {
    return add(subject, schema).id();
  }

  @Override
  public Optional<Schema> byId(int id) {
    return find(version -> version.id() == id).map(Version::schema);
  }

  @Override
  public Optional<Schema> byGuid(UUID guid) {
    return find(version -> version.guid().equals(guid)).map(Version::schema);
  }

  synchronized Version add(String subject, Schema schema) {
    Schema portable = portable(schema);
    Optional<Version> existing =
        find(version -> version.subject().equals(subject) && version.schema().equals(portable));
    if (existing.isPresent()) {
      return existing.get();
    }
    if (versions.size() == MAX_VERSIONS) {
      throw new UnavailableException(
          "the embedded registry is full: it holds " + MAX_VERSIONS + " versions", null);
    }
    Optional<Version> same = find(version -> version.schema().equals(portable));
    int id =
        same.map(Version::id).orElse(versions.stream().mapToInt(Version::id).max().orElse(0) + 1);
    Version added =
        new Version(
            subject,
            versionsOf(subject).size() + 1,
            id,
            same.map(Version::schema).orElse(portable));
    if (file != null) {
      save(file, Stream.concat(versions.stream(), Stream.of(added)));
    }
    versions.add(added);
    return added;
  }

  /** Parsed schemas are equal whatever their layout and comments; this also drops Java's hints. */
  static Schema portable(Schema schema) {
    return new Schema.Parser().parse(RegistryClient.portable(schema));
  }

  Optional<Version> find(Predicate<Version> wanted) {
    return versions.stream().filter(wanted).findFirst();
  }

  List<Version> versionsOf(String subject) {
    return versions.stream().filter(version -> version.subject().equals(subject)).toList();
  }

  List<String> subjects() {
    return versions.stream().map(Version::subject).distinct().sorted().toList();
  }

  /** On disk before any record can carry the new id. */
  private static void save(Path file, Stream<Version> all) {
    var saved = JSON.createArrayNode();
    all.forEach(
        version ->
            saved
                .addObject()
                .put("subject", version.subject())
                .put("version", version.version())
                .put("id", version.id())
                .putRawValue(
                    "schema",
                    new com.fasterxml.jackson.databind.util.RawValue(version.schema().toString())));
    Path next = file.resolveSibling(file.getFileName() + ".new");
    try {
      Files.write(
          next,
          JSON.writeValueAsBytes(saved),
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.DSYNC);
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UnavailableException(
          "the embedded registry cannot write " + file + ": " + e.getMessage(), e);
    }
  }
}
