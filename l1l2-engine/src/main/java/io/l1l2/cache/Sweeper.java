package io.l1l2.cache;

import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Frees the memory of one cache's dead entries and forgotten flights, a slice per tick. No promise
 * depends on it: a read checks for itself.
 */
final class Sweeper<K, V> {
  private static final int ENTRIES_PER_TICK = 2000;
  private static final long PASS_INTERVAL = TimeUnit.SECONDS.toNanos(5);

  private final CacheCore<K, V> cache;
  private final long staleAge;
  private final long longestFlight;
  private Iterator<Map.Entry<K, Entry<V>>> pass = Collections.emptyIterator();
  private long nextPassAt = System.nanoTime();
  private volatile boolean wanted;

  Sweeper(CacheCore<K, V> cache) {
    this.cache = cache;
    CachePolicy policy = cache.spec.policy();
    staleAge = Math.max(policy.staleIfErrorAge().toNanos(), policy.softTimeoutAge().toNanos());
    // A flight may wait for a lease and for the bulkhead, and load after its driver's other load.
    longestFlight =
        policy
            .waitLimit()
            .plus(policy.loadTimeout())
            .plus(policy.reloadInterval())
            .plus(cache.node.settings.redisTimeout())
            .multipliedBy(3)
            .plusMinutes(1)
            .toNanos();
  }

  /** Starts a pass at the next tick. */
  void hurry() {
    wanted = true;
  }

  void tick() {
    long realTime = System.nanoTime();
    if (!pass.hasNext() && (wanted || realTime - nextPassAt >= 0)) {
      wanted = false;
      nextPassAt = realTime + PASS_INTERVAL;
      pass = cache.local.entries();
      sweepFlights(realTime);
      cache.counters.l1Hits.freeCells();
    }
    long now = cache.node.clock.getAsLong();
    for (int i = 0; i < ENTRIES_PER_TICK && pass.hasNext(); i++) {
      Map.Entry<K, Entry<V>> resident = pass.next();
      if (isDead(resident.getValue(), now)) {
        cache.local.discard(resident.getKey(), resident.getValue());
      }
    }
  }

  private boolean isDead(Entry<V> entry, long now) {
    return cache.freshness.isCleared(entry.basis())
        || (now - cache.freshness.servableUntil(entry.lifetime) >= 0
            && now - entry.lifetime.bornAt() >= staleAge);
  }

  private void sweepFlights(long realTime) {
    // Lookups that are never filled must leave room for those that will be.
    boolean crowded = cache.local.flights().size() > Landing.MAX_PASSIVE_FLIGHTS / 2;
    for (Flight<K, V> flight : cache.local.flights()) {
      boolean unfilled = flight.passive && flight.result.isDone();
      if (realTime - flight.createdAt >= (crowded && unfilled ? PASS_INTERVAL : longestFlight)) {
        cache.landing.abandoned(flight);
      }
    }
  }
}
