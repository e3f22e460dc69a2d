package dev.holdup.sinks.alerts;

import dev.holdup.avro.Alert;
import dev.holdup.avro.AlertState;
import java.util.List;

/**
 * News of the incidents that share one cause: all firing, or all resolved.
 *
 * @param alerts the latest record of each incident with news, worst first
 * @param records how many records of the topic it stands for
 * @param stillFiring the cause's incidents that are open after it
 * @param turningPoint whether the cause began, got a higher severity, or is over. Only these are
 *     worth interrupting a person for.
 */
public record Notice(
    String groupKey, List<Alert> alerts, int records, int stillFiring, boolean turningPoint) {
  /** The incident that speaks for the others. */
  public Alert worst() {
    return alerts.get(0);
  }

  public boolean isFiring() {
    return worst().getState() == AlertState.FIRING;
  }
}
