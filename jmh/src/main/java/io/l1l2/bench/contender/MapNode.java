package io.l1l2.bench.contender;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A bare map: the floor for any lookup. */
final class MapNode implements CacheNode {
  private final Map<Object, Product> map = new ConcurrentHashMap<>();
  private final Source source;

  MapNode(NodeSpec spec) {
    source = spec.source();
  }

  @Override
  public Product get(Object key) {
    Product value = map.get(key);
    return value != null ? value : source.load();
  }

  @Override
  public void fill(List<Object> keys) {
    map.putAll(source.loadAll(keys));
  }

  @Override
  public void close() {}
}
