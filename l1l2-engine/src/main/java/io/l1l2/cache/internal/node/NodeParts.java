package io.l1l2.cache.internal.node;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.fleet.Fleet;
import io.l1l2.cache.internal.l1.ByteBudget;
import io.l1l2.cache.internal.l2.Link;
import io.l1l2.cache.internal.metrics.NodeCounters;
import io.l1l2.cache.internal.metrics.Observations;
import io.l1l2.cache.internal.metrics.Telemetry;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.FleetTerms;
import io.l1l2.cache.internal.model.NodeSettings;
import io.l1l2.cache.internal.model.RecentChanges;
import io.l1l2.cache.internal.write.Invalidator;
import io.l1l2.cache.internal.write.RecentWriters;

/** What the caches of one node share. Only the wiring takes this; a part gets what it needs. */
record NodeParts(
    NodeSettings settings,
    Keyspace keyspace,
    NodeClock clock,
    NodeThreads threads,
    Lifecycle lifecycle,
    Doubts doubts,
    RecentChanges recent,
    RecentWriters writers,
    NodeCounters counters,
    Telemetry telemetry,
    Observations observations,
    Link link,
    Mirrors mirrors,
    Invalidator invalidator,
    ByteBudget budget,
    Fleet fleet,
    FleetTerms terms) {}
