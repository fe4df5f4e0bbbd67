package io.l1l2.cache;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/**
 * What {@link TieredCachesBuilder} collected. With neither a URI nor a client, it is local-only.
 */
record NodeSettings(
    @Nullable String uri,
    @Nullable RedissonClient client,
    String namespace,
    MeterRegistry meters,
    ObservationRegistry observations,
    Duration redisTimeout,
    Duration heartbeat,
    Duration leaseTime,
    int shards,
    int logLength,
    int maxQueuedInvalidations,
    @Nullable LongSupplier clock,
    boolean coarseClock) {

  boolean isLocalOnly() {
    return uri == null && client == null;
  }
}
