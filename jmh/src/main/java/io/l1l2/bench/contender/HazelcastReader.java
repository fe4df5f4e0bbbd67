package io.l1l2.bench.contender;

import static java.util.Objects.requireNonNull;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.map.IMap;
import com.hazelcast.nearcache.NearCacheStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A Hazelcast client's map with a near cache, at its defaults apart from size and TTL. */
final class HazelcastReader implements LocalReader {
  private static final int FILL_PASSES = 10;

  private final LoopbackHazelcast hazelcast;
  private final IMap<Object, Object> map;
  private final Supplier<?> values;

  /**
   * @param compact classes for the reflective Compact serializer, even if they are Serializable
   */
  HazelcastReader(
      NodeSpec spec, InMemoryFormat format, List<Class<?>> compact, Supplier<?> values) {
    this.values = values;
    NearCacheConfig nearCache =
        new NearCacheConfig(NodeSpec.CACHE)
            .setInMemoryFormat(format)
            .setTimeToLiveSeconds(Math.toIntExact(spec.peerLocalTtl().toSeconds()));
    nearCache.getEvictionConfig().setSize(spec.localSize());
    ClientConfig settings = new ClientConfig().addNearCacheConfig(nearCache);
    compact.forEach(settings.getSerializationConfig().getCompactSerializationConfig()::addClass);
    hazelcast = new LoopbackHazelcast(settings);
    map = hazelcast.client().getMap(NodeSpec.CACHE);
  }

  IMap<Object, Object> map() {
    return map;
  }

  @Override
  public Object get(Object key) {
    return requireNonNull(map.get(key));
  }

  /** Only reads fill a near cache, so this reads until its statistics show nothing but hits. */
  @Override
  public void fill(List<Object> keys) {
    Map<Object, Object> entries = new HashMap<>();
    keys.forEach(key -> entries.put(key, values.get()));
    map.putAll(entries);
    var unused = map.getAll(entries.keySet()); // Spares the first pass a round trip per key.
    for (int pass = 0; pass < FILL_PASSES; pass++) {
      long hits = localHits();
      keys.forEach(this::get);
      if (localHits() - hits == keys.size()) {
        return;
      }
    }
    throw new IllegalStateException("The near cache keeps missing: " + stats());
  }

  @Override
  public long localHits() {
    return stats().getHits();
  }

  @Override
  public long localMisses() {
    return stats().getMisses();
  }

  @Override
  public void close() {
    hazelcast.close();
  }

  private NearCacheStats stats() {
    return map.getLocalMapStats().getNearCacheStats();
  }
}
