package io.l1l2.bench.contender;

import com.hazelcast.config.InMemoryFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Hazelcast's near cache in the OBJECT format, which gives all readers the same instance. */
final class HazelcastNode implements CacheNode.WithViews {
  private final HazelcastReader reader;

  HazelcastNode(NodeSpec spec) {
    reader = new HazelcastReader(spec, InMemoryFormat.OBJECT, List.of(), spec.source()::load);
  }

  @Override
  public Product get(Object key) {
    return (Product) reader.get(key);
  }

  @Override
  public Object getAsync(Object key) {
    return reader.map().getAsync(key).toCompletableFuture().join();
  }

  @Override
  @SuppressWarnings("unchecked") // It was filled with products.
  public Map<Object, Product> getAll(Set<Object> keys) {
    return (Map<Object, Product>) (Map<?, ?>) reader.map().getAll(keys);
  }

  @Override
  public void fill(List<Object> keys) {
    reader.fill(keys);
  }

  @Override
  public void close() {
    reader.close();
  }
}
