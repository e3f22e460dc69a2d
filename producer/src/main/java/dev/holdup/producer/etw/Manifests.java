package dev.holdup.producer.etw;

import dev.holdup.event.Hashes;
import dev.holdup.producer.read.TraceException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The manifests that the user gave, and those that .NET event sources write into the trace. */
final class Manifests {
  /** The id and opcode of an event that carries a chunk of its provider's manifest. */
  private static final int CHUNK_EVENT_ID = 0xFFFE;

  private static final int CHUNK_OPCODE = 254;
  private static final int CHUNK_HEADER_BYTES = 8;
  private static final int CHUNK_OVERHEAD_BYTES = 256;
  private static final long MAX_EMBEDDED_BYTES = 32 << 20;

  private record Sender(ProviderId provider, long processId, int chunkCount) {}

  private final Problems problems;
  private final List<Provider> given = new ArrayList<>();
  private final List<Provider> embedded = new ArrayList<>();
  private final Map<Sender, SortedMap<Integer, byte[]>> unfinished = new HashMap<>();
  private final Set<Long> seenHashes = new HashSet<>();
  private long heldBytes;

  Manifests(List<Path> files, Problems problems) throws TraceException {
    this.problems = problems;
    for (Path file : files) {
      if (!Files.exists(file)) {
        throw new TraceException("manifest " + file + ": no such file");
      }
      try (InputStream in = Files.newInputStream(file)) {
        given.addAll(ManifestParser.parse(in));
      } catch (IOException e) {
        throw new TraceException("manifest " + file + ": " + e.getMessage(), e);
      }
    }
  }

  static boolean isChunk(EventType event) {
    return event.id() == CHUNK_EVENT_ID && event.opcode() == CHUNK_OPCODE;
  }

  /** The payload is four bytes of format, a u16 count of chunks, a u16 index, and UTF-8. */
  void addChunk(ProviderId provider, long processId, byte[] bytes, int from, int to) {
    if (to - from < CHUNK_HEADER_BYTES || heldBytes > MAX_EMBEDDED_BYTES) {
      problems.count("unreadableManifests", 1);
      return;
    }
    Sender sender = new Sender(provider, processId, Bytes.u16(bytes, from + 4));
    SortedMap<Integer, byte[]> chunks =
        unfinished.computeIfAbsent(sender, unused -> new TreeMap<>());
    byte[] chunk = Arrays.copyOfRange(bytes, from + CHUNK_HEADER_BYTES, to);
    if (chunks.putIfAbsent(Bytes.u16(bytes, from + 6), chunk) == null) {
      heldBytes += chunk.length + CHUNK_OVERHEAD_BYTES;
    }
    if (chunks.size() >= sender.chunkCount) {
      unfinished.remove(sender);
      join(chunks.values());
    }
  }

  private void join(Collection<byte[]> chunks) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    chunks.forEach(joined::writeBytes);
    byte[] xml = joined.toByteArray();
    if (!seenHashes.add(Hashes.of(xml, 0, xml.length))) {
      // Every process that uses a provider sends its manifest, and again at the end.
      heldBytes -= xml.length + (long) chunks.size() * CHUNK_OVERHEAD_BYTES;
      return;
    }
    try {
      embedded.addAll(ManifestParser.parse(new ByteArrayInputStream(xml)));
    } catch (IOException unreadable) {
      problems.count("unreadableManifests", 1);
    }
  }

  /** Counts the manifests of which chunks are still missing. */
  void finish() {
    if (!unfinished.isEmpty()) {
      problems.count("unreadableManifests", unfinished.size());
    }
  }

  /** All that is known of a provider. Where descriptions of an event differ, the user's wins. */
  Optional<Provider> find(ProviderId id) {
    List<Provider> found =
        Stream.concat(given.stream(), embedded.stream()).filter(it -> it.id().matches(id)).toList();
    return found.stream()
        .findFirst()
        .map(
            first ->
                new Provider(
                    first.id(), found.stream().flatMap(it -> it.events().stream()).toList()));
  }

  boolean isGiven(ProviderId id) {
    return given.stream().anyMatch(provider -> provider.id().matches(id));
  }

  boolean noneGiven() {
    return given.isEmpty();
  }
}
