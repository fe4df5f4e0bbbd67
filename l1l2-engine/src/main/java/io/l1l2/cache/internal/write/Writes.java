package io.l1l2.cache.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.SourceWrite;
import io.l1l2.cache.Written;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Outcome;
import io.l1l2.cache.internal.l2.RemoteWrites;
import io.l1l2.cache.internal.l2.WriteReply;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.names.Subjects;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One cache's invalidations, puts and write-throughs. Each begins by invalidating its key. */
public final class Writes<K, V> {
  private final CacheSpec<K, V> spec;
  private final Addresses<K> addresses;
  private final Keyspace keyspace;
  private final Invalidator invalidator;
  private final RemoteWrites remote;
  private final NewValues<K, V> values;
  private final Forgetter<K> forgetter;
  private final Lifecycle lifecycle;
  private final RecentWriters writers;

  public Writes(
      CacheSpec<K, V> spec,
      Addresses<K> addresses,
      Keyspace keyspace,
      Invalidator invalidator,
      RemoteWrites remote,
      NewValues<K, V> values,
      Forgetter<K> forgetter,
      Lifecycle lifecycle,
      RecentWriters writers) {
    this.writers = writers;
    this.spec = spec;
    this.addresses = addresses;
    this.keyspace = keyspace;
    this.invalidator = invalidator;
    this.remote = remote;
    this.values = values;
    this.forgetter = forgetter;
    this.lifecycle = lifecycle;
  }

  public CompletableFuture<Invalidation> invalidateAll(Collection<? extends K> keys) {
    List<Invalidator.Item> items = new ArrayList<>(keys.size());
    keys.forEach(key -> items.add(item(key, OptionalLong.empty())));
    return invalidator.send(items);
  }

  public CompletableFuture<Invalidation> invalidate(K key, long sourceVersion) {
    if (spec.sourceVersion() == null) {
      throw new IllegalStateException(
          "Cache '" + spec.name() + "' has no sourceVersion, so it cannot compare versions");
    }
    return invalidator.send(List.of(item(key, OptionalLong.of(sourceVersion))));
  }

  public CompletableFuture<Invalidation> clear() {
    String subject = Subjects.cache(addresses.escapedName());
    return invalidator.send(invalidator.inEveryShard(subject, forgetter::forgetAll));
  }

  public Invalidator.Item item(K key, OptionalLong version) {
    return item(key, addresses.subjectOf(key), version);
  }

  private Invalidator.Item item(K key, String subject, OptionalLong version) {
    CachePolicy policy = spec.policy();
    var request =
        new InvalidationRequest(
            keyspace.shardOf(subject),
            subject,
            policy.sourceLag().toMillis(),
            version,
            policy.ttl().toMillis());
    return new Invalidator.Item(request, () -> forgetter.forget(key));
  }

  public CompletableFuture<Invalidation> put(K key, @Nullable V given) {
    lifecycle.ensureOpen();
    Address address = addresses.of(key);
    int writer = RecentWriters.thisThread();
    NewValue<V> value;
    try {
      value = values.prepare(given, () -> writers.hasRival(address, writer));
    } catch (Throwable e) {
      return invalidateAll(List.of(key)).thenCompose(done -> failedFuture(e));
    }
    Invalidator.Item item = item(key, address.subject(), value.version());
    if (!remote.ordersWrites() && values.isOutdatedInL1(key, value)) {
      return completedFuture(invalidator.resultOf(item, Outcome.acknowledged()));
    }
    if (value.ttl() == 0 || !remote.ordersWrites()) {
      return announced(item, remote::putNothing)
          .thenCompose(reply -> afterRemoval(key, address, value, item, reply));
    }
    // If Redis stores the value at once, it can take the old one's place in L1 with no gap.
    WriteFlight<K, V> flight = values.watchForChanges(key, address);
    var lifetime = new AtomicReference<Lifetime>();
    // It is announced only once Redis's request has its position. A change that the node heard
    // between
    // the two would be taken for this put's own, and Redis would not report it either.
    Supplier<Lifetime> chosen =
        () -> {
          writers.began(item.request());
          return lifetime.updateAndGet(none -> values.lifetimeOf(value, flight));
        };
    return ended(item, remote.put(item.request(), address, chosen, value.payload()))
        .thenCompose(
            reply -> {
              if (reply instanceof WriteReply.Stored stored
                  && values.isRedisUpToDate(address)
                  && values.landStored(
                      flight, value, requireNonNull(lifetime.get()), stored.at())) {
                invalidator.replaced(item);
                return completedFuture(invalidator.resultOf(item, reply.outcome()));
              }
              values.landNothing(flight);
              return afterRemoval(key, address, value, item, reply);
            });
  }

  /** The rest of a put whose request has at most removed the old value. */
  private CompletableFuture<Invalidation> afterRemoval(
      K key, Address address, NewValue<V> value, Invalidator.Item item, WriteReply reply) {
    invalidator.forget(item);
    // With no word from Redis, L1 alone gets the value, unless Redis has to compare its
    // version.
    if (reply instanceof WriteReply.Alone
        || (reply instanceof WriteReply.Queued && value.version().isEmpty())) {
      values.landUnshared(values.watchForChanges(key, address), value);
    }
    return fillIfLeased(key, address, value, item, reply);
  }

  /**
   * Guards the key, so that no load is stored while the write runs. The result is cached only if no
   * other write or invalidation overlapped. Redis knows that; with no Redis, the flight does.
   */
  public <E extends Exception> Written<V> writeThrough(K key, SourceWrite<? extends V, E> write)
      throws E {
    lifecycle.ensureOpen();
    requireNonNull(write, "write");
    Address address = addresses.of(key);
    Invalidator.Item beginning = item(key, address.subject(), OptionalLong.empty());
    writers.began(beginning.request());
    RemoteWrites.Guard guard = remote.guard(beginning.request(), address).join();
    writers.ended(beginning.request(), true);
    invalidator.forget(beginning);
    WriteFlight<K, V> flight = remote.ordersWrites() ? null : values.watchForChanges(key, address);
    V written;
    NewValue<V> value = null;
    WriteReply ended;
    try {
      written = write.write();
      value = values.prepare(written, () -> false);
    } finally {
      // A write that threw may have committed all the same, so it too ends with an invalidation.
      Invalidator.Item end =
          item(key, address.subject(), value == null ? OptionalLong.empty() : value.version());
      boolean hasValue = value != null;
      ended = announced(end, request -> guard.end(request, hasValue)).join();
      if (value != null && flight != null && values.landUnshared(flight, value)) {
        invalidator.replaced(end);
      } else {
        if (flight != null) {
          values.landNothing(flight);
        }
        invalidator.forget(end);
      }
    }
    return new Written<>(written, fillIfLeased(key, address, value, beginning, ended).join());
  }

  /** Sends a write, which the node is not to mistake for another writer's. */
  private CompletableFuture<WriteReply> announced(
      Invalidator.Item item, Function<InvalidationRequest, CompletableFuture<WriteReply>> send) {
    writers.began(item.request());
    return ended(item, send.apply(item.request()));
  }

  private CompletableFuture<WriteReply> ended(
      Invalidator.Item item, CompletableFuture<WriteReply> sent) {
    return sent.thenApply(
        reply -> {
          writers.ended(item.request(), reply.outcome().isAcknowledged());
          return reply;
        });
  }

  private CompletableFuture<Invalidation> fillIfLeased(
      K key, Address address, NewValue<V> value, Invalidator.Item item, WriteReply reply) {
    Invalidation result = invalidator.resultOf(item, reply.outcome());
    return reply instanceof WriteReply.Leased leased
        ? values.fill(key, address, value, leased.lease()).thenApply(filled -> result)
        : completedFuture(result);
  }
}
