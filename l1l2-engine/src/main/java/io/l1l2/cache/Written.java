package io.l1l2.cache;

import org.jspecify.annotations.Nullable;

/**
 * The outcome of {@link TieredCache#writeThrough}.
 *
 * @param value what the write returned
 * @param invalidation whether Redis has confirmed that the older value is gone
 */
public record Written<V>(@Nullable V value, Invalidation invalidation) {}
