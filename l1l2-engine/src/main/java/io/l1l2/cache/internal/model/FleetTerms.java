package io.l1l2.cache.internal.model;

import io.l1l2.bus.NodeClock;
import java.util.Map;
import java.util.Set;

/** What the roster and its switches impose on this node. A local-only node has no such terms. */
public final class FleetTerms {
  private final NodeClock clock;
  private volatile long trustLimit = Long.MAX_VALUE;
  private volatile Map<String, Long> bypassedUntil = Map.of();

  public FleetTerms(NodeClock clock) {
    this.clock = clock;
  }

  /**
   * How long the others wait for this node if it falls silent. It must trust nothing for longer,
   * even in a cache whose {@code localTtl} the roster does not have yet.
   */
  public long trustLimit() {
    return trustLimit;
  }

  public void limitTrust(long nanos) {
    trustLimit = nanos;
  }

  public boolean isBypassed(String escapedCache) {
    Long until = bypassedUntil.get(escapedCache);
    return until != null && clock.real() - until < 0;
  }

  /** Replaces the bypasses, each of which ends at a real time. Returns those that there were. */
  public Set<String> bypass(Map<String, Long> untilByCache) {
    Set<String> before = bypassedUntil.keySet();
    bypassedUntil = Map.copyOf(untilByCache);
    return before;
  }
}
