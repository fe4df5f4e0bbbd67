package io.l1l2.operations;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.node.FleetAccess;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * A namespace, reached with a client of its own. A node creates the logs that it does not find, so
 * one is started only when it is needed, and only after they have been looked for.
 */
final class OutsideSite implements Site {
  private static final String HEAD = ShardReader.script("head", "");
  private static final Duration DEFAULT_NODES_TIMEOUT = Duration.ofMillis(200);

  /** The longest that a log can be, so that this node trims none below what the others keep. */
  private static final int LOG_LENGTH = 1_000_000;

  private final Config config;
  private final String namespace;
  private final String author;
  private final String escapedNamespace;
  private @Nullable RedissonClient client;
  private @Nullable Keyspace keyspace;
  private @Nullable TieredCaches node;
  private boolean closed;

  OutsideSite(Config config, String namespace, String author) {
    this.config = new Config(config).setLazyInitialization(false);
    this.namespace = namespace;
    this.author = author;
    escapedNamespace = Subjects.name("namespace", namespace);
  }

  @Override
  public String escapedNamespace() {
    return escapedNamespace;
  }

  @Override
  public synchronized RedissonClient client() {
    if (closed) {
      throw new IllegalStateException("These operations are closed");
    } else if (client == null) {
      try {
        client = Redisson.create(config);
      } catch (RuntimeException e) {
        throw RedisFailures.explained("Cannot connect to Redis", e);
      }
    }
    return client;
  }

  @Override
  public synchronized Keyspace keyspace() {
    if (keyspace == null) {
      // Shard 0 has the same keys under every shard count, and its log's id tells the count.
      var first = new ShardReader(client(), new Keyspace(escapedNamespace, 1), 0);
      first.load(HEAD);
      List<String> head = first.run(HEAD, List.of());
      int shards = head.isEmpty() ? 0 : Integer.parseInt(head.get(0));
      if (Integer.bitCount(shards) != 1 || shards > Keyspace.MAX_SHARDS) {
        throw new NoSuchNamespaceException(
            "Redis at %s has no namespace '%s'. Check its spelling and the database's number."
                .formatted(first.server(), namespace));
      }
      keyspace = new Keyspace(escapedNamespace, shards);
    }
    return keyspace;
  }

  @Override
  public synchronized TieredCaches observer() {
    if (node == null) {
      requireLogs();
    }
    return writer();
  }

  private void requireLogs() {
    Set<String> down = new HashSet<>();
    for (int shard = 1; shard < keyspace().shards(); shard++) {
      var redis = new ShardReader(client(), keyspace(), shard);
      boolean lost = false;
      try {
        lost = !down.contains(redis.server()) && redis.run(HEAD, List.of()).isEmpty();
      } catch (IllegalStateException e) {
        // The roster is in shard 0, and is needed most during an outage. The node logs the fault.
        down.add(redis.server());
      }
      if (lost) {
        throw new NoSuchNamespaceException(
            "Namespace '%s' has lost the log of shard %d, and no running node has replaced it."
                .formatted(namespace, shard));
      }
    }
  }

  @Override
  public synchronized TieredCaches writer() {
    if (node == null) {
      node =
          FleetAccess.unlisted(
                  TieredCaches.builder()
                      .redisson(client())
                      .namespace(namespace)
                      .shards(keyspace().shards())
                      .redisTimeout(ShardReader.TIMEOUT)
                      .logLength(LOG_LENGTH)
                      .nodeName(author + "@" + FleetAccess.processName()))
              .build();
    }
    return node;
  }

  @Override
  public Duration nodesTimeout() {
    return DEFAULT_NODES_TIMEOUT;
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      if (node != null) {
        node.close();
      }
    } finally {
      if (client != null) {
        client.shutdown(0, 1, TimeUnit.SECONDS);
      }
    }
  }
}
