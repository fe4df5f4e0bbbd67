package io.l1l2.cache.internal.background;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.read.Landing;
import io.l1l2.cache.internal.read.LookupFlight;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;

/**
 * Frees the memory of one cache's dead entries and forgotten flights, a slice per tick. No promise
 * depends on it: a read checks for itself.
 */
public final class Sweeper<K, V> {
  private static final int ENTRIES_PER_TICK = 2000;

  /** How often the node asks for a pass. */
  public static final long PASS_INTERVAL = TimeUnit.SECONDS.toNanos(5);

  /** How many of its caches it asks each time, which bounds what idle ones cost. */
  public static final int CACHES_AT_A_TIME = 1000;

  private final LocalTier<K, V> local;
  private final Freshness freshness;
  private final Landing<K, V> landing;
  private final Counters counters;
  private final NodeClock clock;
  private final long staleAge;
  private final long longestFlight;
  private Iterator<Entry<V>> pass = Collections.emptyIterator();
  private volatile boolean wanted;

  public Sweeper(
      CachePolicy policy,
      Duration redisTimeout,
      LocalTier<K, V> local,
      Freshness freshness,
      Landing<K, V> landing,
      Counters counters,
      NodeClock clock) {
    this.local = local;
    this.freshness = freshness;
    this.landing = landing;
    this.counters = counters;
    this.clock = clock;
    staleAge = Math.max(policy.staleIfErrorAge().toNanos(), policy.softTimeoutAge().toNanos());
    // Longer than any healthy flight: one may wait for a lease, then for the bulkhead, and then for
    // another load that its thread runs first.
    longestFlight =
        policy
            .waitLimit()
            .plus(policy.loadTimeout())
            .plus(policy.reloadInterval())
            .plus(redisTimeout)
            .multipliedBy(3)
            .plusMinutes(1)
            .toNanos();
  }

  /** Starts a pass at the next tick, or when the one under way has ended. */
  void hurry() {
    wanted = true;
  }

  /** Tells whether there is more to do. */
  boolean tick() {
    if (!pass.hasNext() && wanted) {
      wanted = false;
      pass = local.entries();
      sweepFlights(clock.real());
      counters.l1Hits.freeCells();
    }
    long now = clock.now();
    for (int i = 0; i < ENTRIES_PER_TICK && pass.hasNext(); i++) {
      Entry<V> entry = pass.next();
      if (isDead(entry, now)) {
        local.discard(entry);
      }
    }
    if (!pass.hasNext()) {
      pass = Collections.emptyIterator(); // It may hold a table that L1 has outgrown.
    }
    return pass.hasNext() || wanted;
  }

  private boolean isDead(Entry<V> entry, long now) {
    return freshness.isCleared(entry.basis())
        || (now - freshness.servableUntil(entry) >= 0 && now - entry.bornAt() >= staleAge);
  }

  private void sweepFlights(long realTime) {
    // Lookups that are never filled must leave room for those that will be.
    boolean crowded = local.flights().size() > LookupFlight.MAX_UNFILLED / 2;
    for (Flight<K, V> flight : local.flights()) {
      boolean unfilled = flight instanceof LookupFlight<K, V> lookup && lookup.awaitsFill();
      if (realTime - flight.createdAt() >= (crowded && unfilled ? PASS_INTERVAL : longestFlight)) {
        landing.abandoned(flight);
      }
    }
  }
}
