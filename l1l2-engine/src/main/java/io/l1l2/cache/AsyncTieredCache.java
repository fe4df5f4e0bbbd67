package io.l1l2.cache;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a {@link TieredCache} that may do I/O, without blocking. Loaders, also one passed
 * to a call, run on the node's own threads. An L1 hit returns a completed future; other futures
 * complete on a small pool, so hand blocking continuations to an executor of your own. Each call
 * has its own future, and cancelling it affects nobody else. Bad arguments throw at once.
 */
public interface AsyncTieredCache<K, V> {
  /** See {@link TieredCache#get(Object)}. */
  CompletableFuture<@Nullable V> get(K key);

  /** See {@link TieredCache#get(Object, Loader)}. */
  CompletableFuture<@Nullable V> get(K key, Loader<? super K, ? extends V> loader);

  /** See {@link TieredCache#getIfPresent}. */
  CompletableFuture<@Nullable V> getIfPresent(K key);

  /** See {@link TieredCache#getAll}. */
  CompletableFuture<Map<K, V>> getAll(Collection<? extends K> keys);

  /** See {@link TieredCache#read}. */
  CompletableFuture<Read<V>> read(K key);

  /** See {@link TieredCache#lookup}. */
  CompletableFuture<Lookup<V>> lookup(K key);

  /** See {@link TieredCache#put}. The promises about own writes hold once the future completes. */
  CompletableFuture<Invalidation> put(K key, @Nullable V value);

  /** See {@link TieredCache#invalidate(Object)}. */
  CompletableFuture<Invalidation> invalidate(K key);

  /** See {@link TieredCache#invalidate(Object, long)}. */
  CompletableFuture<Invalidation> invalidate(K key, long sourceVersion);

  /** See {@link TieredCache#invalidateAll}. */
  CompletableFuture<Invalidation> invalidateAll(Collection<? extends K> keys);

  /** See {@link TieredCache#clear}. */
  CompletableFuture<Invalidation> clear();
}
