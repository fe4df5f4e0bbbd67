package io.l1l2.writebehind;

import org.jspecify.annotations.Nullable;

/**
 * The latest accepted write of a key. Earlier ones that were not yet flushed are merged away.
 *
 * @param key the key
 * @param value its new value, or null to delete it
 * @param version greater than that of every earlier write of the key, also one that was flushed
 * @param idempotencyKey the same each time this write is delivered, and different for any other
 */
public record Write<K, V>(K key, @Nullable V value, long version, String idempotencyKey) {}
