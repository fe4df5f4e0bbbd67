package io.l1l2.writebehind;

import org.jspecify.annotations.Nullable;

/**
 * A write that has used up its attempts. Reads keep returning it until it is replayed and flushed,
 * discarded, or replaced by a later write of its key.
 *
 * @param subject the cache and the key, as text
 * @param version the write's version
 * @param write the write, or null if this node's classes cannot read it
 * @param attempts how often it was tried
 * @param error why the last attempt failed
 */
public record DeadLetter<K, V>(
    String subject, long version, @Nullable Write<K, V> write, int attempts, String error) {}
