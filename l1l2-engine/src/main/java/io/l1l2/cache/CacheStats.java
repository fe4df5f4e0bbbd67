package io.l1l2.cache;

import java.time.Duration;

/**
 * What one cache has done on this node since it was built. Each key read counts once, as an L1 hit,
 * an L2 hit, a miss or a filtered key.
 *
 * @param l1Hits reads answered in this process
 * @param l2Hits reads answered by Redis
 * @param misses reads that neither level could answer
 * @param loads loader calls that succeeded; a bulk call counts once
 * @param loadFailures loader calls that threw or timed out
 * @param totalLoadTime the time spent in loaders
 * @param puts calls of {@code put} and {@code writeThrough} that had a value to store
 * @param localSize about how many entries L1 holds
 * @param evictions entries that L1 dropped for lack of room
 * @param refusedFills values kept out of Redis because the key had changed since their load began
 * @param leaseWaits keys that waited for another node's load
 * @param decodeFailures values from Redis that could not be read, and counted as a miss
 * @param encodeFailures values that could not be written to Redis
 * @param refreshes background reads that were started
 * @param refreshFailures background reads that failed
 * @param staleReads reads answered with an expired value
 * @param rejectedLoads loads that the bulkhead, rate limit or circuit breaker turned away
 * @param pacedReloads reloads delayed because their key changes faster than it loads
 * @param filteredKeys reads that the key filter answered
 * @param unstoredAbsences absent results kept out of Redis by {@code maxAbsentEntries}
 * @param warmedKeys keys read by {@code warmUp}
 * @param audits served values that were compared with the source
 * @param auditMismatches those that still differed after {@code localTtl}
 */
public record CacheStats(
    long l1Hits,
    long l2Hits,
    long misses,
    long loads,
    long loadFailures,
    Duration totalLoadTime,
    long puts,
    long localSize,
    long evictions,
    long refusedFills,
    long leaseWaits,
    long decodeFailures,
    long encodeFailures,
    long refreshes,
    long refreshFailures,
    long staleReads,
    long rejectedLoads,
    long pacedReloads,
    long filteredKeys,
    long unstoredAbsences,
    long warmedKeys,
    long audits,
    long auditMismatches) {

  /** The share of reads that either level answered, or 1 before the first read. */
  public double hitRatio() {
    long hits = l1Hits + l2Hits;
    return misses == 0 ? 1 : (double) hits / (hits + misses);
  }
}
