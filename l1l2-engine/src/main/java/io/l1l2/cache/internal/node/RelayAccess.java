package io.l1l2.cache.internal.node;

import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.l2.RedisLink;
import io.l1l2.cache.internal.names.Subjects;

/**
 * Gives the outbox's relay what it needs of a node. It is not an API for applications, and may
 * change in any version.
 */
public final class RelayAccess {
  private final NodeParts node;

  public RelayAccess(TieredCaches caches) {
    node = FleetAccess.partsOf(caches);
  }

  /** Whether the node is in this namespace, or mirrors to it. */
  public boolean invalidatesIn(String namespace) {
    return node.settings().namespace().equals(namespace)
        || node.mirrors().all().stream()
            .map(mirror -> mirror.keyspace().namespace())
            .anyMatch(escaped -> escaped.equals(Subjects.name("namespace", namespace)));
  }

  public boolean hasRedis() {
    return node.link() instanceof RedisLink;
  }

  /** Only if the node {@linkplain #hasRedis has Redis}. */
  public InvalidationBus bus() {
    return ((RedisLink) node.link()).bus();
  }

  public Keyspace keyspace() {
    return node.keyspace();
  }
}
