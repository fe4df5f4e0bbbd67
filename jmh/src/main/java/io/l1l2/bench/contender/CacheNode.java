package io.l1l2.bench.contender;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** One node of a contender. A JVM runs one contender only, so these calls are inlined. */
public interface CacheNode extends AutoCloseable {
  /** Reads through both levels to the source. */
  Product get(Object key);

  /** Stores the source's values in both levels, by the contender's bulk operation. */
  void fill(List<Object> keys);

  @Override
  void close();

  /** A node that can be told of a change. */
  interface Invalidating extends CacheNode {
    /** Waits for Redis, and tells whether it confirmed. Peers confirm only keys that existed. */
    boolean invalidate(Object key);
  }

  /** A node that has other ways to read. */
  interface WithViews extends CacheNode {
    /** Reads a cached key through the asynchronous interface, and takes the result. */
    Object getAsync(Object key);

    /** Reads cached keys. */
    Map<Object, Product> getAll(Set<Object> keys);
  }

  /** A node with Redis behind it. */
  interface TwoLevel extends Invalidating, WithViews {
    /** Waits for Redis, and tells whether it confirmed the write. */
    boolean put(Object key, Product value);
  }
}
