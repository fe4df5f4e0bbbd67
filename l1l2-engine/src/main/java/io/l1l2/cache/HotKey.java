package io.l1l2.cache;

/**
 * One of a cache's most read keys on this node.
 *
 * @param key the key
 * @param readsPerSecond an estimate from sampled reads, over about the last five seconds
 */
public record HotKey<K>(K key, double readsPerSecond) {}
