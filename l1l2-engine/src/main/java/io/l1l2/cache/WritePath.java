package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.BusListener;
import io.l1l2.bus.Reply;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One cache's writes. A script that runs late or twice must never bring a value back. So a put
 * stores at once only if the log shows that nothing has overtaken it; otherwise, and in a
 * write-through, the invalidation takes a lease, and a fill follows.
 */
final class WritePath<K, V> {
  /** How long a key stays out of L2 after a writer has died, and how long one may be cut off. */
  private static final long WRITER_GUARD_MILLIS = 10_000;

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
    NewValue<K, V> prepared;
    try {
      prepared = new NewValue<K, V>(cache, key, address, value);
    } catch (RuntimeException e) {
      return invalidateAll(List.of(key)).thenCompose(done -> CompletableFuture.failedFuture(e));
    }
    RemoteTier<V> remote = cache.remote;
    if (remote == null && prepared.isOutdatedLocally()) {
      return invalidateAll(List.of());
    }
    Removal removal = removal(key, address.subject(), prepared.version);
    CompletableFuture<Invalidator.Outcome> sent =
        remote == null || prepared.ttl == 0
            ? node.invalidator.send(removal, removal.requestForPut(node.keyspace))
            : prepared.put(remote, removal);
    return sent.thenCompose(
        outcome -> {
          // Without Redis's word only L1 gets the value, unless Redis must compare its version.
          if (outcome.reply() == null && (remote == null || prepared.version.isEmpty())) {
            var unused = prepared.landLocally(NewValue.watchForChanges(cache, key, address));
          }
          return prepared.fill(leaseIn(outcome, address), outcome.invalidation());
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
      redis.leases.hold(lease, node.settings.leaseTime().toMillis());
    }
    NewValue<K, V> prepared = null;
    Invalidator.Outcome ended;
    try {
      prepared = new NewValue<K, V>(cache, key, address, write.write());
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
    return new Written<>(
        prepared.value, prepared.fill(leaseIn(ended, address), ended.invalidation()).join());
  }

  /** Write-through with no Redis: a passive flight stands in for the lease. */
  private <E extends Exception> Written<V> writeLocally(
      K key, Address address, SourceWrite<? extends V, E> write) throws E {
    cache.changed(key, BusListener.UNORDERED);
    Flight<K, V> flight = NewValue.watchForChanges(cache, key, address);
    boolean stored = false;
    try {
      var prepared = new NewValue<K, V>(cache, key, address, write.write());
      stored = prepared.landLocally(flight);
      return new Written<>(prepared.value, new Invalidation(Receipt.anywhere()));
    } finally {
      if (!stored) {
        cache.local.land(flight, null);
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
    RemoteTier<V> remote = requireNonNull(cache.remote);
    RemoteTier.Claim lease = remote.claimFor(Call.OnMiss.LOAD, 1);
    List<String> leasing = List.of(role, lease.name(), Long.toString(lease.millis()));
    return node.invalidator.send(
        removal,
        removal
            .request(address, leasing, List.of(details))
            .onLateReply(reply -> remote.releaseLate(reply, address)));
  }

  private @Nullable Lease leaseIn(Invalidator.Outcome outcome, Address address) {
    Reply reply = outcome.reply();
    return reply == null || cache.remote == null ? null : cache.remote.leaseIn(reply, address);
  }
}
