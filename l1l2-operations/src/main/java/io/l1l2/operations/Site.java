package io.l1l2.operations;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.TieredCaches;
import java.time.Duration;
import org.redisson.api.RedissonClient;

/** How {@link Operations} reaches a namespace: through a node of it, or from outside. */
interface Site extends AutoCloseable {
  /** As it stands in Redis keys. */
  String escapedNamespace();

  /** Throws {@link IllegalStateException} if Redis cannot be reached. */
  RedissonClient client();

  /** Throws {@link NoSuchNamespaceException} if no node has created the namespace. */
  Keyspace keyspace();

  /** A node for asking the others. Getting it writes nothing. */
  TieredCaches observer();

  /** A node for making a change. */
  TieredCaches writer();

  /** How long the namespace's nodes wait for Redis, as far as is known. */
  Duration nodesTimeout();

  @Override
  void close();
}
