package io.l1l2.cache;

import java.time.Duration;

/**
 * The state of a node's link to Redis. In local-only mode everything is zero.
 *
 * @param shards the namespace's shard count
 * @param shardsDown shards whose breaker is open: their reads go to the source
 * @param sinceConfirmed the time since the least recently confirmed shard was confirmed
 * @param queuedInvalidations invalidations that wait to be replayed
 * @param hintsRepaired changes that the heartbeat delivered before their hint
 * @param continuityLosses times that a shard's entries became suspect, including at start-up
 * @param roundTrips script calls that Redis answered in time
 * @param redisFailures script calls that failed or timed out
 * @param foreignData keys and messages in the namespace that no l1l2 node wrote
 */
public record NodeStats(
    int shards,
    int shardsDown,
    Duration sinceConfirmed,
    int queuedInvalidations,
    long hintsRepaired,
    long continuityLosses,
    long roundTrips,
    long redisFailures,
    long foreignData) {}
