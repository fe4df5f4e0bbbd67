package io.l1l2.cache;

import org.jspecify.annotations.Nullable;

/** Reads one key from the source. */
@FunctionalInterface
public interface Loader<K, V> {
  /** Returns the key's value, or null if the source has none. A failure is never cached. */
  @Nullable V load(K key) throws Exception;
}
