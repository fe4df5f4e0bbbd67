package io.l1l2.operations;

import static org.awaitility.Awaitility.await;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.RedisUri;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.awaitility.core.ConditionFactory;

/** A Redis, and the nodes and operators of its namespace "shop". */
final class Shop implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  final RedisServer redis = RedisServer.start();
  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  static String key(int shard, String rest) {
    return new Keyspace("shop", 256).prefix(shard) + rest;
  }

  static TieredCachesBuilder settings(String name) {
    return TieredCaches.builder()
        .namespace("shop")
        .nodeName(name)
        .redisTimeout(Duration.ofSeconds(5));
  }

  TieredCaches node(String name, int shards) {
    return node(settings(name).redis(redis.uri()).shards(shards));
  }

  /** On a busy machine, {@code build} may return before the node has attached. */
  TieredCaches node(TieredCachesBuilder settings) {
    TieredCaches node = closing(settings.build());
    soon()
        .ignoreExceptionsInstanceOf(IllegalStateException.class)
        .until(
            () -> Operations.of(node).inspect("any", "any", Duration.ofMillis(200)).nodes(),
            all ->
                node.stats().shardsDown() == 0
                    && all.stream().noneMatch(it -> it.state() == Inspection.State.SILENT));
    return node;
  }

  Operations operator(String uri) {
    return closing(Operations.connect(RedisUri.toConfig(uri), "shop", "operator"));
  }

  Operations operator() {
    return operator(redis.uri());
  }

  <T extends AutoCloseable> T closing(T resource) {
    open.push(resource);
    return resource;
  }

  long writes() {
    return redis.infoNumber("rdb_changes_since_last_save");
  }

  static ConditionFactory soon() {
    return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).pollInSameThread();
  }

  @Override
  public void close() throws Exception {
    try (redis) {
      for (AutoCloseable resource : open) {
        resource.close();
      }
    }
  }
}
