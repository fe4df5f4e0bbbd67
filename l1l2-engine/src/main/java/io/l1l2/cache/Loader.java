package io.l1l2.cache;

import org.jspecify.annotations.Nullable;

/**
 * Reads one key from the source.
 *
 * <p>Whatever it reads from the node's caches is an input of its result, unless its cache has
 * {@link CacheDefinition#ignoreInputs}. An invalidation of an input by key, tag or {@code clear}
 * voids the result, and so do a {@code put} and a refresh that alters the input.
 *
 * <ul>
 *   <li>An absent key is an input too, and the result expires no later than its inputs.
 *   <li>All results of one bulk load share the inputs of the whole call.
 *   <li>A result with an input from a {@link CacheDefinition#localOnly} cache stays out of Redis
 *       too, and has its full life in L1.
 *   <li>A result stays out of Redis and lives at most {@code localTtl} if the loader got an answer
 *       that is not a cached value: a miss of {@code getIfPresent}, an exception, a stale or
 *       fallback value, a filtered key, or anything from {@code fromSource()} or another node. The
 *       same holds, with a warning, for more than 256 inputs, counting theirs.
 *   <li>Reads count if they are made on the loader's thread or in the continuations of its {@code
 *       async()} reads. Those of a method that is cached in Spring's AspectJ mode do not.
 *   <li>Code that calls {@code put}, or {@code lookup} and then {@code fill}, is no loader, and its
 *       value has no inputs.
 * </ul>
 *
 * <p>The bound on staleness is the derived cache's own {@code localTtl}. If that is shorter than an
 * input's, then while Redis is down the value is derived anew for each read until the input has
 * been reloaded. Taking a derived value from Redis costs a second round trip, unless the node has
 * its inputs in L1.
 */
@FunctionalInterface
public interface Loader<K, V> {
  /** Returns the key's value, or null if the source has none. A failure is never cached. */
  @Nullable V load(K key) throws Exception;
}
