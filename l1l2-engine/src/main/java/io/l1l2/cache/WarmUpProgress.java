package io.l1l2.cache;

import java.util.Map;

/**
 * How far {@link TieredCache#warmUp} has come.
 *
 * @param total how many distinct keys were given
 * @param warmed how many of them are now cached, as a value or as absent
 * @param failed how many could not be read
 * @param errors the first ten keys that could not be read, and why
 */
public record WarmUpProgress<K>(int total, int warmed, int failed, Map<K, Throwable> errors) {}
