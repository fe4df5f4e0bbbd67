package io.l1l2.cache;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads many keys from the source in one call. */
@FunctionalInterface
public interface BulkLoader<K, V> {
  /** Returns the keys' values. A key left out is absent; a key not asked for is ignored. */
  Map<K, ? extends @Nullable V> loadAll(Set<K> keys) throws Exception;
}
