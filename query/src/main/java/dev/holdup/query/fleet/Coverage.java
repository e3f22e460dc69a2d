package dev.holdup.query.fleet;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an answer lacks.
 *
 * @param missingPartitions nobody answered for these, so their sources are left out
 * @param stalePartitions these were read from a standby or restoring copy, which may be behind
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Coverage(
    @Nullable List<Integer> missingPartitions, @Nullable List<Integer> stalePartitions) {
  public boolean lacksPartitions() {
    return missingPartitions != null && !missingPartitions.isEmpty();
  }

  /** A sentence for each shortcoming. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (lacksPartitions()) {
      warnings.add(
          "This answer is partial: the sources of partitions "
              + missingPartitions
              + " are missing.");
    }
    if (stalePartitions != null && !stalePartitions.isEmpty()) {
      warnings.add(
          "Partitions " + stalePartitions + " were read from a standby, which may be behind.");
    }
    return warnings;
  }
}
