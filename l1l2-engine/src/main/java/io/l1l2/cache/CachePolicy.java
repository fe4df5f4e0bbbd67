package io.l1l2.cache;

import java.time.Duration;

/**
 * The settings that a cache runs with. Each is described at the {@link CacheDefinition} method that
 * sets it. Zero means that an optional feature is off.
 */
public record CachePolicy(
    Duration ttl,
    Duration localTtl,
    long localMaximumSize,
    Duration absentTtl,
    int maxAbsentEntries,
    double ttlJitter,
    boolean refreshAhead,
    Duration loadTimeout,
    Duration waitLimit,
    int maxConcurrentLoads,
    int maxWaitingLoads,
    int maxLoadsPerSecond,
    int circuitBreakerFailures,
    Duration circuitBreakerDelay,
    Duration reloadInterval,
    Duration staleWhileRevalidate,
    Duration staleIfErrorAge,
    Duration softTimeout,
    Duration softTimeoutAge,
    Duration sourceLag,
    Duration auditInterval,
    int maxValueBytes) {}
