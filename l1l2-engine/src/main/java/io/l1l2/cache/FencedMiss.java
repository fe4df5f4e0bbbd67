package io.l1l2.cache;

import org.jspecify.annotations.Nullable;

/**
 * A lookup that found nothing. Its flight, and its fence in Redis, stop a fill that is too late.
 */
final class FencedMiss<K, V> implements Lookup<V> {
  private final CacheCore<K, V> cache;
  private final Flight<K, V> flight;
  private final long missedAt = System.nanoTime();
  private final long missedAtByClock;

  FencedMiss(CacheCore<K, V> cache, Flight<K, V> flight) {
    this.cache = cache;
    this.flight = flight;
    missedAtByClock = cache.node.clock.getAsLong();
  }

  @Override
  public boolean isHit() {
    return false;
  }

  @Override
  public @Nullable V value() {
    return null;
  }

  @Override
  public void fill(@Nullable V value) {
    cache.node.ensureOpen();
    long nanos = System.nanoTime() - missedAt;
    cache.counters.load(true, nanos);
    cache.landing.loaded(flight, value, nanos);
  }

  @Override
  public void fillFromSnapshot(@Nullable V value, long snapshotNanos) {
    if (!knowsEarlierChanges()
        || cache.node.doubts.recent.mayHaveChanged(flight.address, snapshotNanos)) {
      cache.counters.count(Counters.Event.REFUSED_FILL);
      cache.landing.abandoned(flight);
      return;
    }
    if (flight.lease == null) {
      // Redis has not vouched for the time between the snapshot and the lookup.
      Basis basis = flight.begunBasis();
      long snapshotAt = missedAtByClock - Math.max(0, missedAt - snapshotNanos);
      flight.basis = basis.asOf(Math.min(basis.knownAt(), snapshotAt), basis.cover());
    }
    fill(value);
  }

  /** The fence stops later changes. The earlier ones are known after a later heartbeat. */
  private boolean knowsEarlierChanges() {
    RedisLink redis = cache.node.redis;
    int shard = flight.address.shard();
    return redis == null
        || flight.lease == null
        || redis.bus.confirmedAt(shard) - missedAtByClock > 0
        || redis.bus.catchUp(shard, null).join();
  }
}
