package io.l1l2.it.history;

import io.l1l2.cache.NodeStats;
import io.l1l2.cache.TieredCaches;

/**
 * A node's statistics, taken between two times.
 *
 * @param confirmed every shard was confirmed as of this time or a later one
 */
record Health(
    long askedAt,
    long answeredAt,
    long confirmed,
    int shardsDown,
    int queued,
    long hintsRepaired,
    long continuityLosses,
    long redisFailures) {

  static final Health UNKNOWN = new Health(0, 0, Long.MIN_VALUE, 0, 0, 0, 0, 0);

  static Health of(TieredCaches node) {
    long askedAt = System.nanoTime();
    NodeStats stats = node.stats();
    return new Health(
        askedAt,
        System.nanoTime(),
        askedAt - stats.sinceConfirmed().toNanos(),
        stats.shardsDown(),
        stats.queuedInvalidations(),
        stats.hintsRepaired(),
        stats.continuityLosses(),
        stats.redisFailures());
  }

  boolean isWellSince(long time) {
    return confirmed > time && shardsDown == 0 && queued == 0;
  }

  /** Whether anything happened since the earlier statistics that may cost a second load. */
  boolean isTroubledSince(Health earlier) {
    return shardsDown > 0
        || queued > 0
        || continuityLosses != earlier.continuityLosses
        || redisFailures != earlier.redisFailures;
  }
}
