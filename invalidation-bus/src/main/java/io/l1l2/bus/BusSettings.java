package io.l1l2.bus;

import java.time.Duration;

/**
 * How one node uses the bus.
 *
 * @param keyspace the namespace and its shards
 * @param heartbeat the time between syncs
 * @param timeout how long a round trip may take
 * @param logLength how many records a shard's log keeps
 * @param clock the node's clocks
 * @param nodeName what the log and the roster call the node, in one line
 */
public record BusSettings(
    Keyspace keyspace,
    Duration heartbeat,
    Duration timeout,
    int logLength,
    NodeClock clock,
    String nodeName) {}
