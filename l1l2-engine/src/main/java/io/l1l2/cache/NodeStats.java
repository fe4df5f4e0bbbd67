package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of a node's link to Redis. In local-only mode everything is zero. */
public final class NodeStats {
  private final Map<String, Object> values;

  NodeStats(
      int shards,
      int shardsDown,
      Duration sinceConfirmed,
      int queuedInvalidations,
      long hintsRepaired,
      long continuityLosses,
      long roundTrips,
      long redisFailures,
      long foreignData,
      int mirrorShardsDown,
      int mirrorQueuedInvalidations) {
    Map<String, Object> all = new LinkedHashMap<>();
    all.put("shards", shards);
    all.put("shardsDown", shardsDown);
    all.put("sinceConfirmed", sinceConfirmed);
    all.put("queuedInvalidations", queuedInvalidations);
    all.put("hintsRepaired", hintsRepaired);
    all.put("continuityLosses", continuityLosses);
    all.put("roundTrips", roundTrips);
    all.put("redisFailures", redisFailures);
    all.put("foreignData", foreignData);
    all.put("mirrorShardsDown", mirrorShardsDown);
    all.put("mirrorQueuedInvalidations", mirrorQueuedInvalidations);
    values = Collections.unmodifiableMap(all);
  }

  /** The namespace's shard count. */
  public int shards() {
    return (Integer) requireNonNull(values.get("shards"));
  }

  /** Shards whose breaker is open: their reads go to the source. */
  public int shardsDown() {
    return (Integer) requireNonNull(values.get("shardsDown"));
  }

  /** The time since the least recently confirmed shard was confirmed. */
  public Duration sinceConfirmed() {
    return (Duration) requireNonNull(values.get("sinceConfirmed"));
  }

  /** Invalidations that wait to be replayed. */
  public int queuedInvalidations() {
    return (Integer) requireNonNull(values.get("queuedInvalidations"));
  }

  /** Changes that the heartbeat delivered before their hint. */
  public long hintsRepaired() {
    return (Long) requireNonNull(values.get("hintsRepaired"));
  }

  /** Times that a shard's entries became suspect, including at start-up. */
  public long continuityLosses() {
    return (Long) requireNonNull(values.get("continuityLosses"));
  }

  /** Script calls that Redis answered in time. */
  public long roundTrips() {
    return (Long) requireNonNull(values.get("roundTrips"));
  }

  /** Script calls that failed or timed out. */
  public long redisFailures() {
    return (Long) requireNonNull(values.get("redisFailures"));
  }

  /** Keys and messages in the namespace that no l1l2 node wrote. */
  public long foreignData() {
    return (Long) requireNonNull(values.get("foreignData"));
  }

  /** Shards of the node's {@linkplain TieredCachesBuilder#mirror mirrors} that it cannot reach. */
  public int mirrorShardsDown() {
    return (Integer) requireNonNull(values.get("mirrorShardsDown"));
  }

  /** Invalidations that wait to be replayed to its mirrors. */
  public int mirrorQueuedInvalidations() {
    return (Integer) requireNonNull(values.get("mirrorQueuedInvalidations"));
  }

  /** Every figure under the name of its method, for a report or for JSON. */
  public Map<String, Object> asMap() {
    return values;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeStats stats && values.equals(stats.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    return "NodeStats" + values;
  }
}
