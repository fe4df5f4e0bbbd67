package io.l1l2.operations;

import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.node.FleetAccess;
import java.time.Duration;
import java.util.stream.IntStream;
import org.redisson.api.RedissonClient;

/** A namespace, reached through a running node of it, which stays its owner's. */
record NodeSite(TieredCaches node) implements Site {
  @Override
  public String escapedNamespace() {
    return keyspace().namespace();
  }

  @Override
  public RedissonClient client() {
    InvalidationBus bus = new FleetAccess(node).bus();
    if (IntStream.range(0, keyspace().shards()).allMatch(shard -> bus.latest(shard) == null)) {
      throw new IllegalStateException("This node has not reached Redis yet. Its log says why.");
    }
    return bus.client();
  }

  @Override
  public Keyspace keyspace() {
    return new FleetAccess(node).keyspace();
  }

  @Override
  public TieredCaches observer() {
    return node;
  }

  @Override
  public TieredCaches writer() {
    return node;
  }

  @Override
  public Duration nodesTimeout() {
    return new FleetAccess(node).redisTimeout();
  }

  @Override
  public void close() {}
}
