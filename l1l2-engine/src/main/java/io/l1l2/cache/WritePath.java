package io.l1l2.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.BusListener;
import io.l1l2.bus.Reply;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One cache's writes. A value is stored in two steps, invalidate-with-lease and then fill, so that
 * a script that runs late or twice can only remove a value, never bring one back.
 */
final class WritePath<K, V> {
  /** How long a key stays out of L2 after a writer has died, and how long one may be cut off. */
  private static final long WRITER_GUARD_MILLIS = 10_000;

  /** A value that is ready to be stored: no user code has to run any more. */
  private final class Prepared {
    final @Nullable V value;
    final byte @Nullable [] payload;
    final long ttl;
    final OptionalLong version;

    Prepared(@Nullable V value) {
      this.value = value;
      payload = value == null ? null : cache.landing.encode(value);
      ttl = cache.lifetimes.ttlOf(value);
      version = cache.spec.versionOf(value);
      cache.counters.count(Counters.Event.PUT);
    }
  }

  private final CacheCore<K, V> cache;
  private final Node node;

  WritePath(CacheCore<K, V> cache) {
    this.cache = cache;
    node = cache.node;
  }

  Removal removal(K key, OptionalLong version) {
    return removal(key, cache.addresses.subjectOf(key), version);
  }

  CompletableFuture<Invalidation> invalidate(K key, long sourceVersion) {
    if (cache.spec.sourceVersion() == null) {
      throw new IllegalStateException(
          "Cache '" + cache.spec.name() + "' has no sourceVersion, so it cannot compare versions");
    }
    return node.invalidator.send(List.of(removal(key, OptionalLong.of(sourceVersion))));
  }

  CompletableFuture<Invalidation> invalidateAll(Collection<? extends K> keys) {
    List<Removal> removals = new ArrayList<>(keys.size());
    keys.forEach(key -> removals.add(removal(key, OptionalLong.empty())));
    return node.invalidator.send(removals);
  }

  CompletableFuture<Invalidation> clear() {
    String subject = Subjects.cache(cache.addresses.escapedName());
    return node.invalidator.send(node.invalidator.everywhere(subject, cache::cleared));
  }

  CompletableFuture<Invalidation> put(K key, @Nullable V value) {
    node.ensureOpen();
    Address address = cache.addresses.of(key);
    Prepared prepared;
    try {
      prepared = new Prepared(value);
    } catch (RuntimeException e) {
      return invalidateAll(List.of(key)).thenCompose(done -> CompletableFuture.failedFuture(e));
    }
    if (cache.remote == null && isOutdatedLocally(key, prepared)) {
      return invalidateAll(List.of());
    }
    return send(key, address, prepared.version, "p")
        .thenCompose(
            outcome -> {
              // Without Redis's word only L1 gets the value, unless Redis must compare its version.
              if (outcome.reply() == null && (cache.remote == null || prepared.version.isEmpty())) {
                var unused = landLocally(watchForChanges(key, address), prepared);
              }
              return store(key, address, prepared, outcome);
            });
  }

  /**
   * Guards the key, so that no load is stored while the write runs; the lease taken with the guard
   * survives only if no other write or invalidation comes before the end.
   */
  <E extends Exception> Written<V> writeThrough(K key, SourceWrite<? extends V, E> write) throws E {
    node.ensureOpen();
    requireNonNull(write, "write");
    Address address = cache.addresses.of(key);
    RedisLink redis = node.redis;
    if (redis == null) {
      return writeLocally(key, address, write);
    }
    String writer = Wire.token(node.random.nextLong());
    // Renewed at each quarter, the guard outlasts a dead writer's commit by more than the lag.
    long guardMillis = WRITER_GUARD_MILLIS + cache.spec.policy().sourceLag().toMillis() * 4 / 3;
    var begun =
        send(key, address, OptionalLong.empty(), "b", writer, Long.toString(guardMillis)).join();
    Lease lease = leaseIn(begun, address);
    redis.leases.holdWriterGuard(address, writer, guardMillis);
    if (lease != null) {
      redis.leases.hold(lease, 1);
    }
    Prepared prepared = null;
    Invalidator.Outcome ended;
    try {
      prepared = new Prepared(write.write());
    } finally {
      // A write that threw may have committed all the same.
      OptionalLong version = prepared == null ? OptionalLong.empty() : prepared.version;
      String proof = prepared == null || lease == null ? "" : lease.token();
      ended = send(key, address, version, "e", writer, proof).join();
      redis.leases.forget(writer);
      if (lease != null) {
        redis.leases.forget(lease.token());
      }
    }
    return new Written<>(prepared.value, store(key, address, prepared, ended).join());
  }

  /** Write-through with no Redis: a passive flight stands in for the lease. */
  private <E extends Exception> Written<V> writeLocally(
      K key, Address address, SourceWrite<? extends V, E> write) throws E {
    cache.changed(key, BusListener.UNORDERED);
    Flight<K, V> flight = watchForChanges(key, address);
    boolean stored = false;
    try {
      var prepared = new Prepared(write.write());
      stored = landLocally(flight, prepared);
      return new Written<>(prepared.value, new Invalidation(Receipt.anywhere()));
    } finally {
      if (!stored) {
        cache.changed(key, BusListener.UNORDERED);
      }
    }
  }

  private Removal removal(K key, String subject, OptionalLong version) {
    CachePolicy policy = cache.spec.policy();
    return new Removal(
        node.keyspace.shardOf(subject),
        subject,
        policy.sourceLag().toMillis(),
        version,
        policy.ttl().toMillis(),
        () -> cache.changed(key, BusListener.UNORDERED));
  }

  /** Invalidates in one of the roles of {@code invalidate.lua}. */
  private CompletableFuture<Invalidator.Outcome> send(
      K key, Address address, OptionalLong version, String role, String... details) {
    Removal removal = removal(key, address.subject(), version);
    RemoteTier<V> remote = cache.remote;
    if (remote == null) {
      return node.invalidator.send(removal, removal.request(node.keyspace));
    }
    List<String> args = new ArrayList<>();
    Collections.addAll(
        args, role, remote.leaseField(), Long.toString(node.settings.leaseTime().toMillis()));
    Collections.addAll(args, details);
    return node.invalidator.send(
        removal,
        removal
            .request(address.redisKeys(), args)
            .onLateReply(reply -> remote.releaseLate(reply, address)));
  }

  private @Nullable Lease leaseIn(Invalidator.Outcome outcome, Address address) {
    Reply reply = outcome.reply();
    return reply == null || cache.remote == null
        ? null
        : Lease.in(reply.body(), reply.sentAt(), address, cache.remote.leaseField());
  }

  /** Fills L2 if the invalidation won a lease, and then L1 if Redis took the value. */
  private CompletableFuture<Invalidation> store(
      K key, Address address, Prepared prepared, Invalidator.Outcome outcome) {
    Lease lease = leaseIn(outcome, address);
    RemoteTier<V> remote = cache.remote;
    if (lease == null || remote == null) {
      return completedFuture(outcome.invalidation());
    }
    Flight<K, V> flight = watchForChanges(key, address);
    // An invalidation that is still queued on this node has not taken the lease away.
    if (prepared.ttl == 0 || !remote.canRead(address)) {
      remote.release(lease);
      cache.local.land(flight, null);
      return completedFuture(outcome.invalidation());
    }
    Lifetime lifetime = cache.lifetimes.of(lease.grantedAt(), prepared.ttl, 0, false);
    return remote
        .fill(lease, lifetime, prepared.payload, prepared.version)
        .thenApply(
            stored -> {
              cache.local.land(
                  flight,
                  stored == null
                      ? null
                      : new Entry<>(
                          prepared.value,
                          lease.version(),
                          lifetime,
                          flight.begunBasis().confirmedBy(stored)));
              return outcome.invalidation();
            });
  }

  private boolean landLocally(Flight<K, V> flight, Prepared prepared) {
    Basis begun = flight.begunBasis();
    Lifetime lifetime = cache.lifetimes.of(begun.knownAt(), prepared.ttl, 0, false);
    Basis basis = begun.asOf(begun.knownAt(), Basis.Cover.NONE);
    return cache.local.land(flight, new Entry<>(prepared.value, Entry.NO_VERSION, lifetime, basis));
  }

  private Flight<K, V> watchForChanges(K key, Address address) {
    var flight = new Flight<K, V>(key, address, null);
    flight.passive = true;
    flight.basis = cache.freshness.begin(address, node.clock.getAsLong());
    cache.local.displace(flight);
    return flight;
  }

  private boolean isOutdatedLocally(K key, Prepared prepared) {
    Entry<V> current = cache.local.usable(key, node.clock.getAsLong());
    return current != null
        && prepared.version.isPresent()
        && cache.spec.versionOf(current.value).orElse(Long.MIN_VALUE)
            > prepared.version.getAsLong();
  }
}
