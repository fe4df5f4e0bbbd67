package io.l1l2.bench.contender;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.AsyncTieredCache;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** l1l2 with a meter registry, and default settings apart from the size of L1. */
public final class L1l2Node implements CacheNode.TwoLevel {
  private final TieredCaches caches;
  private final TieredCache<Object, Product> cache;
  private final AsyncTieredCache<Object, Product> async;

  L1l2Node(NodeSpec spec, UnaryOperator<TieredCachesBuilder> settings) {
    caches = settings.apply(builder(spec)).build();
    cache =
        caches
            .define(NodeSpec.CACHE, spec.keyType().type(), Product.class)
            .localMaximumSize(spec.localSize())
            .bulkLoader(spec.source()::loadAll)
            .build(key -> spec.source().load());
    async = cache.async();
  }

  static TieredCachesBuilder builder(NodeSpec spec) {
    return TieredCaches.builder()
        .redis(spec.redisUri())
        .namespace("bench")
        .localMaximumBytes(Long.MAX_VALUE) // The peers too are bounded only in number.
        .meterRegistry(new SimpleMeterRegistry());
  }

  /** For what the peers do not have. */
  public TieredCache<Object, Product> cache() {
    return cache;
  }

  public TieredCaches caches() {
    return caches;
  }

  /** Fills a further cache of this node. */
  public void fill(TieredCache<Object, Product> other, List<Object> keys) {
    L1l2Fill.load(caches, other, keys);
  }

  /** Calls to Redis that failed or timed out. Reads hide them by going to the source. */
  public long redisFailures() {
    return caches.stats().redisFailures();
  }

  @Override
  public Product get(Object key) {
    return requireNonNull(cache.get(key));
  }

  @Override
  public Object getAsync(Object key) {
    return requireNonNull(async.get(key).join());
  }

  @Override
  public Map<Object, Product> getAll(Set<Object> keys) {
    return cache.getAll(keys);
  }

  @Override
  public boolean put(Object key, Product value) {
    return cache.put(key, value).isAcknowledged();
  }

  @Override
  public boolean invalidate(Object key) {
    return cache.invalidate(key).isAcknowledged();
  }

  @Override
  public void fill(List<Object> keys) {
    L1l2Fill.load(caches, cache, keys);
  }

  @Override
  public void close() {
    caches.close();
  }
}
