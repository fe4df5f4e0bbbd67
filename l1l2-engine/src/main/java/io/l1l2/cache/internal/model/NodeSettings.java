package io.l1l2.cache.internal.model;

import io.l1l2.bus.Connector;
import io.l1l2.cache.TieredCachesBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What {@link TieredCachesBuilder} collected. With no connector, the node is local-only. The log
 * length and the queue limit are per shard. The name is escaped, and a node that is not listed
 * stays out of the roster.
 */
public record NodeSettings(
    @Nullable Connector connector,
    String namespace,
    MeterRegistry meters,
    ObservationRegistry observations,
    Duration redisTimeout,
    Duration heartbeat,
    Duration leaseTime,
    int shards,
    int logLength,
    int maxQueuedInvalidations,
    long localMaximumBytes,
    @Nullable LongSupplier clock,
    boolean coarseClock,
    @Nullable Path snapshotDirectory,
    String nodeName,
    boolean listed) {}
