package io.l1l2.bench.contender;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;

/** Caffeine alone, with what a service would turn on: a size bound, expiry and statistics. */
final class CaffeineNode implements CacheNode {
  private final Cache<Object, Product> cache;
  private final Source source;

  CaffeineNode(NodeSpec spec) {
    source = spec.source();
    cache =
        Caffeine.newBuilder()
            .maximumSize(spec.localSize())
            .expireAfterWrite(spec.peerLocalTtl())
            .recordStats()
            .build();
  }

  @Override
  public Product get(Object key) {
    Product value = cache.getIfPresent(key);
    return value != null ? value : source.load();
  }

  @Override
  public void fill(List<Object> keys) {
    cache.putAll(source.loadAll(keys));
  }

  @Override
  public void close() {}
}
