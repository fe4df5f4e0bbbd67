package io.l1l2.cache;

import org.jspecify.annotations.Nullable;

/**
 * The first half of a cache-aside read, for code that cannot pass a loader, such as an interceptor:
 * look up, read the source on a miss, then {@link #fill}. Nobody waits for a lookup that missed, so
 * it may simply be dropped; for the same reason, concurrent misses each read the source.
 */
public interface Lookup<V> {
  /** Whether the cache had an answer, which may be that the key is absent. */
  boolean isHit();

  /** The value, or null on a miss and for a key cached as absent. */
  @Nullable V value();

  /**
   * Caches what the source returned after this lookup, unless the key has been invalidated since
   * the lookup. It does not wait for Redis, and does nothing after a hit.
   *
   * <p>It also caches nothing later than a minute after the lookup, or {@code loadTimeout} if that
   * is longer.
   */
  void fill(@Nullable V value);

  /**
   * Like {@link #fill}, for a value from a snapshot that may be older than the lookup, such as a
   * transaction's. It caches nothing if the key may have been invalidated since the snapshot, and
   * may take a round trip to Redis to find that out.
   *
   * @param snapshotNanos a reading of {@link System#nanoTime} from before the snapshot was taken
   */
  void fillFromSnapshot(@Nullable V value, long snapshotNanos);
}
