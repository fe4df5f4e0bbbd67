package io.l1l2.bench.contender;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheBuilder;
import com.alicp.jetcache.SimpleCacheManager;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.external.ExternalCacheBuilder;
import com.alicp.jetcache.redis.RedisCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import com.alicp.jetcache.template.CacheBuilderTemplate;
import com.alicp.jetcache.template.NotifyMonitorInstaller;
import com.alicp.jetcache.template.QuickConfig;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;

/**
 * JetCache with both levels and {@code syncLocal}. It has no statistics, no local key convertor and
 * no loader, each of which would slow its hits.
 */
final class JetCacheNode implements CacheNode.TwoLevel {
  private final SimpleCacheManager manager = new SimpleCacheManager();
  private final Cache<Object, Product> cache;
  private final Source source;
  private final Runnable closeClient;

  private JetCacheNode(NodeSpec spec, ExternalCacheBuilder<?> remote, Runnable closeClient) {
    this.closeClient = closeClient;
    source = spec.source();
    remote.setKeyConvertor(String::valueOf);
    remote.setValueEncoder(new Kryo5ValueEncoder(false));
    remote.setValueDecoder(new Kryo5ValueDecoder(false));
    remote.setBroadcastChannel("bench");
    CacheBuilder local = CaffeineCacheBuilder.createCaffeineCacheBuilder().limit(spec.localSize());
    var template =
        new CacheBuilderTemplate(
            false,
            Map.of(CacheConsts.DEFAULT_AREA, local),
            Map.of(CacheConsts.DEFAULT_AREA, remote));
    template.getCacheMonitorInstallers().add(new NotifyMonitorInstaller(area -> remote));
    manager.setCacheBuilderTemplate(template);
    cache =
        manager.getOrCreateCache(
            QuickConfig.newBuilder(NodeSpec.CACHE)
                .cacheType(CacheType.BOTH)
                .expire(NodeSpec.TTL)
                .localExpire(spec.peerLocalTtl())
                .syncLocal(true)
                .build());
  }

  /** All threads pipeline on one connection. */
  static JetCacheNode onLettuce(NodeSpec spec) {
    RedisClient client = RedisClient.create(spec.redisUri());
    return new JetCacheNode(
        spec,
        RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
            .redisClient(client)
            .asyncResultTimeoutInMillis(10_000)
            .pubSubConnection(client.connectPubSub(new JetCacheCodec())),
        () -> client.shutdown(Duration.ZERO, Duration.ofSeconds(1)));
  }

  /** Each thread does its own I/O on a pooled connection, with no hand-over between threads. */
  static JetCacheNode onJedis(NodeSpec spec) {
    var connections = new GenericObjectPoolConfig<Jedis>();
    connections.setMaxTotal(128);
    connections.setMaxIdle(128);
    connections.setJmxEnabled(false);
    var pool = new JedisPool(connections, NodeSpec.HOST, spec.redisPort(), 10_000);
    return new JetCacheNode(
        spec, RedisCacheBuilder.createRedisCacheBuilder().jedisPool(pool), pool::close);
  }

  @Override
  public Product get(Object key) {
    Product value = cache.get(key);
    if (value == null) {
      value = source.load();
      put(key, value); // Waits for Redis, as JetCache's own loading does.
    }
    return value;
  }

  @Override
  public Object getAsync(Object key) {
    return cache.GET(key).future().toCompletableFuture().join().getData();
  }

  @Override
  public Map<Object, Product> getAll(Set<Object> keys) {
    return cache.getAll(keys);
  }

  @Override
  public boolean put(Object key, Product value) {
    return cache.PUT(key, value).isSuccess();
  }

  @Override
  public boolean invalidate(Object key) {
    return cache.remove(key);
  }

  @Override
  public void fill(List<Object> keys) {
    if (!cache.PUT_ALL(source.loadAll(keys)).isSuccess()) {
      throw new IllegalStateException("JetCache could not store " + keys.size() + " keys");
    }
  }

  @Override
  public void close() {
    manager.close();
    closeClient.run();
  }
}
