package io.l1l2.bench.contender;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One Caffeine that stands for all nodes. An invalidation reaches everybody at once and costs one
 * load, so this is the most that a cache can do whose readers wait for the new value.
 */
final class SharedCaffeineNode implements CacheNode.Invalidating {
  private final AsyncCache<Object, Product> cache = Caffeine.newBuilder().buildAsync();
  private final Source source;

  SharedCaffeineNode(NodeSpec spec) {
    source = spec.source();
  }

  /** Loads on the reader's thread, and outside the map's lock, so that it holds up no other key. */
  @Override
  public Product get(Object key) {
    CompletableFuture<Product> value = cache.getIfPresent(key);
    if (value == null) {
      var own = new CompletableFuture<Product>();
      value = cache.asMap().putIfAbsent(key, own);
      if (value == null) {
        own.complete(source.load());
        value = own;
      }
    }
    return value.join();
  }

  @Override
  public boolean invalidate(Object key) {
    return cache.asMap().remove(key) != null;
  }

  @Override
  public void fill(List<Object> keys) {
    cache.synchronous().putAll(source.loadAll(keys));
  }

  @Override
  public void close() {}
}
