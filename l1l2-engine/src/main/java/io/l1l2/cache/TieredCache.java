package io.l1l2.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A cache with one level in this process (L1) and one in Redis (L2). It is thread-safe. Nothing
 * that a caller does to a value changes what another read returns: immutable values are shared, and
 * each read of any other gets its own copy.
 *
 * <p>To change a value, change the source, commit, then {@link #invalidate}. No fault of Redis
 * makes a method throw. Reads throw a loader's unchecked exception as it is, and {@link
 * CacheLoadException} for any other failure to load. A key past the size limit is refused with
 * {@link IllegalArgumentException}, and a closed cache throws {@link IllegalStateException}.
 */
public interface TieredCache<K, V> {

  /** The name given to {@link TieredCaches#define}. */
  String name();

  /**
   * Returns the key's value, or null if the source has none. On a miss in both levels, one caller
   * among all nodes runs the cache's loader, on its own thread, and the others wait for it.
   *
   * @throws IllegalStateException if the cache has no loader, or a loader reads its own key
   */
  @Nullable V get(K key);

  /** Like {@link #get(Object)} with this loader, which runs on this thread, during this call. */
  @Nullable V get(K key, Loader<? super K, ? extends V> loader);

  /** Returns the value if either level has it, or null. It neither loads nor waits for a load. */
  @Nullable V getIfPresent(K key);

  /**
   * Returns the keys' values in the order given, leaving out absent keys. Redis is read in bulk. A
   * bulk loader is called once, with the keys that nobody has or is loading.
   */
  Map<K, V> getAll(Collection<? extends K> keys);

  /** Like {@link #get(Object)}, and tells which level answered and how old the value is. */
  Read<V> read(K key);

  /** Like {@link #getIfPresent}, and lets the caller cache its own read of the source safely. */
  Lookup<V> lookup(K key);

  /**
   * Invalidates the key, then stores the value; null stores "absent". If another thread or node has
   * written or invalidated the key in the last ten seconds, this value may be the older one, so it
   * lives at most {@code localTtl}. That does not apply to a value with a {@linkplain
   * CacheDefinition#sourceVersion source version}. A queued put is replayed as an invalidation.
   *
   * <p>It takes one round trip, or up to three if another write overtakes it. A rival write to the
   * tag or the cache counts too. The node also assumes a rival for ten seconds after a gap in the
   * log, or after a write of the key that got no reply. It tracks writes in a table of 2 MB, so
   * above some thousand writes a second it now and then mistakes a write of another key for a
   * rival.
   *
   * @throws io.l1l2.serialization.EncodeException after invalidating, if the value cannot be stored
   */
  @CanIgnoreReturnValue
  Invalidation put(K key, @Nullable V value);

  /**
   * Marks the key in Redis, runs the write on this thread, then caches its result. If another write
   * or an invalidation overlaps, or the write throws, the key is left empty. If this process dies
   * after the commit, no node serves the older value for more than {@code localTtl}. With Redis
   * down the write still runs, and an invalidation is queued.
   *
   * <p>It takes three round trips. While the key is marked, reads go to the source and store
   * nothing in Redis. A dead writer's mark lapses within 10 s plus 4/3 of {@code sourceLag}, and so
   * does the mark of a writer that cannot reach Redis. If the result cannot be encoded, the key is
   * left empty and this throws {@code EncodeException}, although the write has committed.
   */
  @CanIgnoreReturnValue
  <E extends Exception> Written<V> writeThrough(K key, SourceWrite<? extends V, E> write) throws E;

  /** Removes the key from both levels on every node, and voids its loads that are under way. */
  @CanIgnoreReturnValue
  Invalidation invalidate(K key);

  /**
   * Like {@link #invalidate(Object)}, and for one {@code ttl} keeps out values of a lower version.
   *
   * @throws IllegalStateException if the cache has no source versions
   */
  @CanIgnoreReturnValue
  Invalidation invalidate(K key, long sourceVersion);

  /** Invalidates the keys in bulk. It is acknowledged if all of them are. */
  @CanIgnoreReturnValue
  Invalidation invalidateAll(Collection<? extends K> keys);

  /** Invalidates every key, at a cost that does not depend on their number. */
  @CanIgnoreReturnValue
  Invalidation clear();

  /** Names a key by text, for an outbox or a message. */
  Target.Key target(K key);

  /** This cache with methods that do not block. */
  AsyncTieredCache<K, V> async();

  /**
   * A view whose reads accept no value that was read from the source more than this long before the
   * call. An older value is reloaded, for the whole cache.
   *
   * <p>The age is at least 1 ms, includes the time spent in Redis, and needs no agreement between
   * wall clocks. A stale value is accepted only within it, and a view of a view keeps the stricter
   * one. A view shares the cache's entries, meters and limits, and its writes go to the cache.
   * Refresh-ahead follows {@code ttl}, so if most reads need this age, set {@code ttl} to it.
   */
  TieredCache<K, V> maxAge(Duration maxAge);

  /** A view whose reads always call the loader, join no other load and cache nothing. */
  TieredCache<K, V> fromSource();

  /**
   * Reads the key, and returns a handle that keeps it loaded.
   *
   * @throws IllegalStateException if the cache has no loader, or this is a view
   */
  Watch<V> watch(K key);

  /**
   * Returns a handle that keeps the key loaded, and never blocks or throws. This call does not wait
   * for the first value, and no failure to get one makes it throw.
   *
   * @param fallback what the handle gives, as it is, for an absent key and before its first value
   * @throws IllegalStateException if the cache has no loader, or this is a view
   */
  FallbackWatch<V> watch(K key, V fallback);

  /**
   * Tells of this cache's changes, whichever node made them, without loading or pinning any key.
   * Calls come on a background thread, one at a time, after this node has applied the change. A
   * change may be told twice. A listener that throws is logged and kept.
   *
   * <p>Expiry is not told.
   *
   * @param ofKey gets each key that was invalidated, written, or altered by a refresh
   * @param ofEverything runs when any key may have changed: after a {@code clear}, a tag's
   *     invalidation if the cache has tags, a change to an input of a value in this node's L1, a
   *     gap in the log, or when over 4,096 keys are waiting
   */
  @CanIgnoreReturnValue
  Subscription onInvalidation(Consumer<? super K> ofKey, Runnable ofEverything);

  /**
   * Reads the keys in the background, in batches, at no more than the given rate. A failure does
   * not stop it; cancelling the future does.
   *
   * <p>One batch runs at a time, with a tenth of a second's keys, from 1 to 500. A bulk loader gets
   * each batch's missing keys, and without one up to 16 keys load at once. The cache needs one of
   * the two loaders, and its limits apply as for any caller. L1 keeps at most {@code
   * localMaximumSize} of the keys, and the rest are warm in Redis only. The keys count as hits or
   * misses, so expect the hit ratio to dip.
   *
   * <p>The callback runs on a background thread, and the next batch waits for it. If it throws, or
   * the node closes, the future fails.
   *
   * @param progress is called after each batch
   */
  CompletableFuture<WarmUpProgress<K>> warmUp(
      Collection<? extends K> keys, int keysPerSecond, Consumer<WarmUpProgress<K>> progress);

  /**
   * Up to 64 of the keys that this node reads most, hottest first.
   *
   * <p>The cache samples one read in 128, leaving out those of handles, so rates below a few
   * hundred a second are rough. A key is hot from about 100 reads a second until five seconds after
   * its last sample. Unless {@code refreshAhead} is off, a hot key is fetched again at once when it
   * is invalidated by key, and within about 50 ms after a {@code clear}, a tag invalidation or a
   * gap in the log.
   */
  List<HotKey<K>> hotKeys();

  /** The settings in force. */
  CachePolicy policy();

  /** A snapshot of the counters, which are kept with or without a meter registry. */
  CacheStats stats();
}
