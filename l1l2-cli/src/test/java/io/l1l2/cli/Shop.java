package io.l1l2.cli;

import static org.awaitility.Awaitility.await;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.testkit.RedisTopology;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;

/** The namespace "shop" on a Redis, with its nodes and a shell, all as the released ACL's user. */
final class Shop implements AutoCloseable {
  private static final String RELEASED_ACL =
      "ACL SETUSER shop reset on >change-me ~l1l2:1:shop:* &l1l2:1:shop:* +ping +select"
          + " +script|load +evalsha +ssubscribe +spublish +time +del +get +mget +set +strlen"
          + " +lindex +lrange +rpush +ltrim +cluster|nodes +asking +readonly";

  record Result(int exit, String out, String err) {}

  final RedisTopology redis;
  final Map<String, String> environment = new HashMap<>();
  private final List<TieredCaches> nodes = new ArrayList<>();
  private final AtomicInteger loads = new AtomicInteger();

  Shop(RedisTopology redis) {
    this.redis = redis;
    redis.nodes().forEach(server -> server.call(RELEASED_ACL.split(" ")));
    environment.put("L1L2_REDIS", redis.uri());
    environment.put("L1L2_NAMESPACE", "shop");
    environment.put("L1L2_REDIS_USER", "shop");
    environment.put("L1L2_REDIS_PASSWORD", "change-me");
  }

  static TieredCachesBuilder settings(String name, String uri) {
    return TieredCaches.builder()
        .redis(uri.replace("://", "://shop:change-me@"))
        .namespace("shop")
        .nodeName(name)
        .redisTimeout(Duration.ofSeconds(5));
  }

  TieredCaches node(TieredCachesBuilder settings) {
    TieredCaches node = settings.build();
    nodes.add(node);
    // On a busy machine, build may return before the node has attached.
    soon()
        .ignoreExceptionsInstanceOf(IllegalStateException.class)
        .until(() -> node.stats().shardsDown() == 0 && !node.nodes().isEmpty());
    return node;
  }

  /** Starts a node with the cache "flags", where each load gives a new value. */
  TieredCache<String, Integer> flagsOn(TieredCachesBuilder settings) {
    return node(settings)
        .define("flags", String.class, Integer.class)
        .tags(key -> List.of("tenant:" + key))
        .build(key -> loads.incrementAndGet());
  }

  TieredCache<String, Integer> flagsOn(String name) {
    return flagsOn(settings(name, redis.uri()));
  }

  Result run(String... args) {
    return run(new StringWriter(), new StringWriter(), args);
  }

  Result run(StringWriter out, StringWriter err, String... args) {
    int exit = Main.run(args, environment, new PrintWriter(out), new PrintWriter(err));
    return new Result(exit, out.toString(), err.toString());
  }

  static ConditionFactory soon() {
    return await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread();
  }

  @Override
  public void close() {
    try (redis) {
      nodes.forEach(TieredCaches::close);
    }
  }
}
