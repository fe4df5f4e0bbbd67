package io.l1l2.cache.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l2.Finding;
import io.l1l2.cache.internal.l2.Lease;
import io.l1l2.cache.internal.l2.Question;
import io.l1l2.cache.internal.l2.RemoteReads;
import io.l1l2.cache.internal.l2.Route;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.model.OnMiss;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The short way for a bulk read whose keys are likely to be in Redis. It reads them plainly, and
 * takes the hits. Nobody can join such a read and it takes no lease, so a key needs no registered
 * flight and no future. The keys that it leaves go the usual way.
 */
public final class BulkHits<K, V> {
  /** The keys that are still to be read, and how Redis may be asked for them. */
  record Rest<K>(List<K> keys, Route route) {}

  /** One key's part in the read. */
  private static final class Fetch<K, V> extends Flight<K, V> implements Question.Asker {
    final int changeCount;

    Fetch(K key, Address address, long realTime, int changeCount) {
      super(key, address, realTime);
      this.changeCount = changeCount;
    }

    @Override
    public Origin origin() {
      return Origin.REDIS;
    }

    @Override
    public void hold(@Nullable Lease none) {}

    @Override
    public boolean accepts(Lifetime lifetime) {
      return true;
    }

    @Override
    protected boolean yieldsTo(Flight<K, V> newcomer) {
      return true;
    }
  }

  private final boolean standsIn;
  private final Misses<K, V> misses;
  private final LocalTier<K, V> local;
  private final RemoteReads<V> remote;
  private final Freshness freshness;
  private final Lifecycle lifecycle;

  public BulkHits(
      CacheSpec<K, V> spec,
      Misses<K, V> misses,
      LocalTier<K, V> local,
      RemoteReads<V> remote,
      Freshness freshness,
      Lifecycle lifecycle) {
    standsIn = spec.servesStale() || !spec.policy().lastKnownGoodAge().isZero();
    this.misses = misses;
    this.local = local;
    this.remote = remote;
    this.freshness = freshness;
    this.lifecycle = lifecycle;
  }

  /** Not for a loader's inputs, nor where an old value may have to answer without a wait. */
  boolean suits(List<K> keys, Caller<K, V> caller) {
    return keys.size() > 1
        && !standsIn
        && caller.demand instanceof Demand.AnyAge
        && Recording.current() == null
        && remote.expectsHits(keys.size());
  }

  /** Hands each hit to {@code found}, on the caller's executor. Null is an absence. */
  CompletableFuture<Rest<K>> read(
      List<K> keys, Caller<K, V> caller, BiConsumer<K, @Nullable V> found) {
    lifecycle.ensureOpen();
    List<Fetch<K, V>> fetches = new ArrayList<>(keys.size());
    List<Question<V>> questions = new ArrayList<>(keys.size());
    List<K> rest = new ArrayList<>();
    caller.context.run(
        () -> {
          for (K key : keys) {
            Fetch<K, V> fetch = begin(key, caller);
            Question<V> question =
                fetch == null
                    ? null
                    : remote.question(fetch, null, OnMiss.LOAD, keys.size(), Route.ANY);
            if (fetch != null && question != null && question.isPlain()) {
              fetches.add(fetch);
              questions.add(question);
            } else {
              rest.add(key);
            }
          }
        });
    if (questions.isEmpty()) {
      return completedFuture(new Rest<>(rest, Route.ANY));
    }
    var answered = new CompletableFuture<Void>();
    CompletableFuture<Rest<K>> result =
        answered.thenApplyAsync(all -> take(fetches, questions, rest, caller, found), caller.steps);
    remote.ask(questions, OnMiss.LOAD, caller.parent, () -> answered.complete(null));
    return result;
  }

  /**
   * Null for a key that is filtered, that Redis may not be asked for, or whose old entry may do.
   */
  private @Nullable Fetch<K, V> begin(K key, Caller<K, V> caller) {
    Address address = misses.addressOf(key, caller);
    if (address == null || local.peek(key) != null) {
      return null;
    }
    var fetch = new Fetch<K, V>(key, address, caller.startedAtRealTime, local.changeCount(key));
    fetch.rebase(freshness.begin(address, caller.startedAt));
    return remote.canRead(address) ? fetch : null; // In the order that FlightDriver explains.
  }

  private Rest<K> take(
      List<Fetch<K, V>> fetches,
      List<Question<V>> questions,
      List<K> rest,
      Caller<K, V> caller,
      BiConsumer<K, @Nullable V> found) {
    lifecycle.ensureOpen();
    Route route = Route.SCRIPT;
    for (int i = 0; i < fetches.size(); i++) {
      Fetch<K, V> fetch = fetches.get(i);
      Finding<V> finding = questions.get(i).finding();
      if (finding instanceof Finding.Value<V> hit
          && hit.entry().expiresAt() - caller.startedAt > 0) {
        local.landUnregistered(fetch, fetch.changeCount, hit.entry());
        found.accept(fetch.key(), hit.spare() != null ? hit.spare() : hit.entry().read());
      } else {
        rest.add(fetch.key());
        route = finding instanceof Finding.Missing ? Route.NONE : route;
      }
    }
    return new Rest<>(rest, route);
  }
}
