package io.l1l2.cache;

import dev.failsafe.RateLimiter;
import io.l1l2.serialization.EncodeException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which one cache's flights end. Each frees the lease and tells the callers. */
final class Landing<K, V> {
  private static final Logger log = LoggerFactory.getLogger(Landing.class);

  /** Lookups that are never filled must not pile up. */
  static final int MAX_PASSIVE_FLIGHTS = 10_000;

  private final CacheSpec<K, V> spec;
  private final LocalTier<K, V> local;
  private final @Nullable RemoteTier<V> remote;
  private final Lifetimes<V> lifetimes;
  private final ReloadPacer<K> pacer;
  private final Counters counters;
  private final RateLimiter<Object> encodeLog =
      RateLimiter.burstyBuilder(1, Duration.ofSeconds(10)).build();

  Landing(
      CacheSpec<K, V> spec,
      LocalTier<K, V> local,
      @Nullable RemoteTier<V> remote,
      Lifetimes<V> lifetimes,
      ReloadPacer<K> pacer,
      Counters counters) {
    this.spec = spec;
    this.local = local;
    this.remote = remote;
    this.lifetimes = lifetimes;
    this.pacer = pacer;
    this.counters = counters;
  }

  /** L1 turned out to have the key after all. */
  void foundLocally(Flight<K, V> flight, Entry<V> entry) {
    local.land(flight, null);
    flight.result.complete(Answer.of(entry, Read.Level.L1));
  }

  void foundInRedis(Flight<K, V> flight, Entry<V> entry) {
    install(flight, entry);
    flight.result.complete(Answer.of(entry, Read.Level.L2));
  }

  /** Caches what the source returned, as far as the flight may. Callers do not wait for Redis. */
  void loaded(Flight<K, V> flight, @Nullable V value, long loadNanos) {
    Lease lease = flight.lease;
    Basis basis = flight.begunBasis();
    long ttl = lifetimes.ttlOf(value);
    boolean outdated = false;
    Entry<V> entry;
    if (lease == null || remote == null) {
      Lifetime lifetime = lifetimes.of(basis.knownAt(), ttl, loadNanos, false);
      entry = new Entry<>(value, Entry.NO_VERSION, lifetime, basis);
    } else {
      entry = new Entry<>(value, lease.version(), lifetimes.ofLoaded(ttl, lease, loadNanos), basis);
      OptionalLong version = spec.versionOf(value);
      outdated = !lease.admits(version);
      if (outdated) {
        counters.count(Counters.Event.REFUSED_FILL);
      }
      if (outdated || ttl == 0 || !fill(remote, lease, entry, version)) {
        remote.release(lease);
      }
    }
    flight.lease = null;
    install(flight, outdated ? null : entry);
    flight.result.complete(Answer.of(entry, Read.Level.SOURCE));
  }

  /** Nobody has the key, and the call does not load. A lookup's flight stays, to see changes. */
  void missed(Flight<K, V> flight, Call.OnMiss onMiss) {
    if (onMiss == Call.OnMiss.FENCE && local.flights().size() <= MAX_PASSIVE_FLIGHTS) {
      flight.passive = true;
    } else {
      local.land(flight, null);
    }
    flight.result.complete(Answer.missed(flight));
  }

  /** The flight's callers must start again. */
  void abandoned(Flight<K, V> flight) {
    withdraw(flight);
    flight.result.complete(Answer.retry());
  }

  void failed(Flight<K, V> flight, Throwable failure) {
    withdraw(flight);
    flight.result.completeExceptionally(new CompletionException(failure));
  }

  /** Encodes a value for Redis, and counts its size or its failure. */
  byte[] encode(V value) {
    try {
      byte[] payload = spec.format().encode(value);
      counters.payload(payload.length);
      return payload;
    } catch (EncodeException e) {
      counters.count(Counters.Event.ENCODE_FAILURE);
      throw e;
    }
  }

  private void install(Flight<K, V> flight, @Nullable Entry<V> entry) {
    if (local.land(flight, entry)) {
      pacer.caughtUp(flight.key);
    }
  }

  private boolean fill(RemoteTier<V> l2, Lease lease, Entry<V> entry, OptionalLong version) {
    if (entry.value == null && !l2.admitsAbsence()) {
      return false;
    }
    try {
      byte[] payload = entry.value == null ? null : encode(entry.value);
      var unused = l2.fill(lease, entry.lifetime, payload, version);
      return true;
    } catch (EncodeException e) {
      if (encodeLog.tryAcquirePermit()) {
        log.error(
            "Cache '{}' cannot store a value in Redis, so every node loads it for itself",
            spec.name(),
            e);
      }
      return false;
    }
  }

  private void withdraw(Flight<K, V> flight) {
    Lease lease = flight.lease;
    flight.lease = null;
    if (lease != null && remote != null) {
      remote.release(lease);
    }
    local.land(flight, null);
  }
}
