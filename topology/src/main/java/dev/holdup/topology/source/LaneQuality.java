package dev.holdup.topology.source;

import dev.holdup.avro.Note;
import dev.holdup.avro.store.StoredLane;
import dev.holdup.topology.store.Counter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** A lane's counters, and its reader's statements. */
final class LaneQuality {
  private static final int MAX_ENTRIES = 200;
  private static final Counter[] COUNTERS = Counter.values();

  private final StoredLane head;
  private final long[] unsaved = new long[COUNTERS.length];

  LaneQuality(StoredLane head) {
    this.head = head;
  }

  void count(Counter counter, long amount) {
    unsaved[counter.ordinal()] += amount;
  }

  void note(Note note, ChunkPositions chunk) {
    boolean kept =
        switch (note.getType()) {
          case COUNTER ->
              hasRoom(head.getCounters().keySet(), note.getName())
                  && add(note.getName(), chunk.raise(note.getName(), note.getCount()));
          case SETTING ->
              hasRoom(head.getSettings().keySet(), note.getName())
                  && set(note.getName(), note.getText());
          case BLIND_SPOT -> addOnce(head.getBlindSpots(), note.getName());
          case DAMAGE -> addOnce(head.getDamage(), note.getName());
        };
    count(Counter.DROPPED_NOTES, kept ? 0 : 1);
  }

  private boolean add(String counter, long amount) {
    head.getCounters().merge(counter, amount, Long::sum);
    return true;
  }

  private boolean set(String name, String value) {
    head.getSettings().put(name, value);
    return true;
  }

  private static boolean addOnce(List<String> sentences, String sentence) {
    return sentences.contains(sentence)
        || (sentences.size() < MAX_ENTRIES && sentences.add(sentence));
  }

  private static boolean hasRoom(Set<String> names, String name) {
    return names.size() < MAX_ENTRIES || names.contains(name);
  }

  void save() {
    for (Counter counter : COUNTERS) {
      if (unsaved[counter.ordinal()] != 0) {
        add(counter.label(), unsaved[counter.ordinal()]);
      }
    }
    Arrays.fill(unsaved, 0);
  }
}
