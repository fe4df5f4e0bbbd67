package io.l1l2.bench.contender;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.api.options.LocalCachedMapOptions.CacheProvider;
import org.redisson.api.options.LocalCachedMapOptions.EvictionPolicy;
import org.redisson.client.codec.Codec;
import org.redisson.client.codec.LongCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.CompositeCodec;
import org.redisson.codec.Kryo5Codec;
import org.redisson.config.Config;

/**
 * Redisson's local cached map. It has no {@code MapLoader}, which would take a lock in Redis for
 * each load, and it writes with the methods that do not fetch the old value.
 */
public final class RedissonNode implements CacheNode.TwoLevel {
  /** Below 10 connections, Redisson pipelines commands instead of lending a connection to each. */
  static final int PIPELINED = 2;

  static final int POOLED = 64;

  private static final int NO_LOCAL_CACHE = -1;

  private final RedissonClient client;
  private final RLocalCachedMap<Object, Product> map;
  private final Source source;

  /** With {@code NONE} the local cache has no bound. Only Redisson's own maps take object keys. */
  RedissonNode(NodeSpec spec, CacheProvider provider, EvictionPolicy eviction, int connections) {
    source = spec.source();
    var config = new Config();
    config.setNettyThreads(Runtime.getRuntime().availableProcessors());
    config
        .useSingleServer()
        .setAddress(spec.redisUri())
        .setTimeout(10_000)
        .setConnectionPoolSize(connections)
        .setConnectionMinimumIdleSize(connections);
    client = Redisson.create(config);
    Codec keys =
        switch (spec.keyType()) {
          case STRING -> StringCodec.INSTANCE;
          case LONG -> LongCodec.INSTANCE;
          case RECORD -> kryo();
        };
    map =
        client.getLocalCachedMap(
            LocalCachedMapOptions.<Object, Product>name(NodeSpec.CACHE)
                .codec(new CompositeCodec(keys, kryo(), kryo()))
                .cacheProvider(provider)
                .useObjectAsCacheKey(provider == CacheProvider.REDISSON)
                .evictionPolicy(eviction)
                .cacheSize(spec.localSize() == 0 ? NO_LOCAL_CACHE : spec.localSize())
                .timeToLive(spec.peerLocalTtl())
                .syncStrategy(LocalCachedMapOptions.SyncStrategy.INVALIDATE));
  }

  /** Redisson's Kryo codec with the classes registered, so that it writes no class names. */
  public static Codec kryo() {
    Set<String> classes = new LinkedHashSet<>();
    Stream.of(Product.class, Product.Offer.class, KeyType.TenantKey.class, ArrayList.class)
        .forEach(type -> classes.add(type.getName()));
    return new Kryo5Codec(classes, false);
  }

  @Override
  public Product get(Object key) {
    Product value = map.get(key);
    if (value == null) {
      value = source.load();
      map.fastPut(key, value);
    }
    return value;
  }

  @Override
  public Object getAsync(Object key) {
    return requireNonNull(map.getAsync(key).toCompletableFuture().join());
  }

  @Override
  public Map<Object, Product> getAll(Set<Object> keys) {
    return map.getAll(keys);
  }

  @Override
  public boolean put(Object key, Product value) {
    map.fastPut(key, value); // Throws unless Redis confirms.
    return true;
  }

  @Override
  public boolean invalidate(Object key) {
    return map.fastRemove(key) == 1;
  }

  @Override
  public void fill(List<Object> keys) {
    map.putAll(source.loadAll(keys));
  }

  @Override
  public void close() {
    client.shutdown(0, 1, TimeUnit.SECONDS);
  }
}
