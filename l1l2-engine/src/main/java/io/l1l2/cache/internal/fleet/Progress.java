package io.l1l2.cache.internal.fleet;

import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import java.util.List;

/** The result of a wait. */
public record Progress(
    boolean isComplete, List<NodeInfo> confirmed, List<NodeInfo> waitedOut, List<NodeInfo> owed)
    implements Propagation {
  @Override
  public String toString() {
    if (!isComplete && owed.isEmpty()) {
      return "incomplete: the write or the roster could not be confirmed";
    }
    return "%s: %d confirmed, waited out %s, owed %s"
        .formatted(
            isComplete ? "complete" : "incomplete",
            confirmed.size(),
            namesOf(waitedOut),
            namesOf(owed));
  }

  private static List<String> namesOf(List<NodeInfo> nodes) {
    return nodes.stream().map(NodeInfo::name).toList();
  }
}
