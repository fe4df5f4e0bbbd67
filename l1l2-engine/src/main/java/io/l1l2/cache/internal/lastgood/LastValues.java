package io.l1l2.cache.internal.lastgood;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.concurrent.Ticks;
import io.l1l2.cache.internal.l1.ByteBudget;
import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l2.RemoteLastValues;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.LastValue;
import io.l1l2.cache.internal.model.Snapshot;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The memory of a cache that has {@code lastKnownGood}: its shelf, Redis and its snapshot. */
public final class LastValues<K, V> implements LastKnownGood<K, V> {
  private final long greatestAge;
  private final Freshness freshness;
  private final RemoteLastValues<V> remote;
  private final Executor workers;
  private final Ticks.Sleeper upkeep;
  private final NodeClock clock;
  private final Publisher<K, V> publisher;
  private final Shelf<K, V> shelf;
  private final Saver<K, V> saver;

  /** Values from before this time came from the disk, so their ages rest on the wall clock. */
  private final long startedAt;

  /** Reads the cache's snapshot, if it has one. */
  public LastValues(
      CachePolicy policy,
      LocalTier<K, V> local,
      Freshness freshness,
      RemoteLastValues<V> remote,
      Saver<K, V> saver,
      ByteBudget budget,
      Executor workers,
      Ticks.Sleeper upkeep,
      NodeClock clock) {
    this.upkeep = upkeep;
    this.freshness = freshness;
    this.remote = remote;
    this.saver = saver;
    this.workers = workers;
    this.clock = clock;
    greatestAge = policy.lastKnownGoodAge().toNanos();
    publisher = new Publisher<>(remote, workers, clock);
    shelf = new Shelf<>(policy, local, budget, publisher::remove);
    saver.restore(this::offer);
    startedAt = clock.now();
  }

  @Override
  public void landed(Flight<K, V> flight, Entry<V> entry) {
    K key = flight.key();
    Snapshot<V> snapshot = entry.snapshot();
    if (snapshot.isUncopyable()) {
      shelf.remove(key);
    } else {
      long now = clock.now();
      var value = new LastValue<>(snapshot, entry.version, entry.bornAt(), now);
      shelf.put(key, new Shelf.Item<>(value, now));
      // A value from Redis is published by the node that put it there.
      if (flight.origin() != Flight.Origin.REDIS) {
        publisher.add(key, flight.address(), value);
      }
    }
    saver.changed();
    upkeep.wake();
  }

  @Override
  public void retryAtOnce(K key) {
    Shelf.Item<V> item = shelf.get(key);
    if (item != null) {
      synchronized (item) {
        item.settledAt = clock.now();
        item.backoff = null;
      }
    }
  }

  @Override
  public void failed(K key, Basis attempt, Throwable failure) {
    Shelf.Item<V> item = shelf.get(key);
    if (item == null) {
      return;
    }
    synchronized (item) {
      long now = clock.now();
      Backoff backoff = item.backoff;
      if (attempt.knownAt() - item.settledAt < 0) {
        return;
      } else if (backoff != null && backoff.holds(freshness, now)) {
        backoff.failedAgain(attempt, failure, now);
      } else {
        item.backoff = new Backoff(attempt, failure, now);
      }
    }
  }

  @Override
  public @Nullable Backoff backoff(K key) {
    Shelf.Item<V> item = shelf.get(key);
    Backoff backoff = item == null ? null : item.backoff;
    return backoff != null && backoff.holds(freshness, clock.now()) ? backoff : null;
  }

  @Override
  public @Nullable Entry<V> peek(K key) {
    Shelf.Item<V> item = shelf.get(key);
    return item != null && clock.now() - item.value.bornAt() <= greatestAge
        ? Entry.unconfirmed(item.value.snapshot(), item.value.bornAt())
        : null;
  }

  @Override
  public CompletableFuture<Boolean> recall(K key, Address address) {
    return remote
        .recall(address, workers)
        .thenApply(
            found -> {
              if (found.isPresent() && offer(key, found.get())) {
                saver.changed();
                upkeep.wake();
                return true;
              }
              repair(key, address, found);
              return false;
            });
  }

  /** Gives Redis back a value that it has lost, for the nodes that start during the outage. */
  private void repair(K key, Address address, Optional<LastValue<V>> inRedis) {
    Shelf.Item<V> item = shelf.get(key);
    if (item != null
        && item.value.knownBy() - startedAt >= 0
        && clock.now() - item.value.bornAt() <= greatestAge
        && inRedis.map(item.value::isSurelyNewerThan).orElse(true)) {
      publisher.addAgain(key, address, item.value);
      upkeep.wake();
    }
  }

  @CanIgnoreReturnValue
  private boolean offer(K key, LastValue<V> value) {
    boolean taken = shelf.offer(key, value);
    shelf.enforceBudget();
    return taken;
  }

  @Override
  public boolean tick() {
    publisher.tick();
    return saver.tick(shelf::contents) || !publisher.isEmpty();
  }

  @Override
  public void flush() {
    publisher.flush();
    saver.close(shelf::contents);
  }

  @Override
  public void close() {
    saver.close(shelf::contents);
    shelf.close();
  }
}
