package io.l1l2.cache.internal.read;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.OnMiss;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stale-if-error and the soft timeout: answers a read with the expired entry in L1. The entry must
 * be as trusted as a fresh one at the moment it is served, so it is never an invalidated value.
 */
public final class StaleFallback<K, V> {
  private final CacheSpec<K, V> spec;
  private final LocalTier<K, V> local;
  private final Freshness freshness;
  private final Counters counters;
  private final NodeThreads threads;
  private final NodeClock clock;
  private final CachePolicy policy;

  public StaleFallback(
      CacheSpec<K, V> spec,
      LocalTier<K, V> local,
      Freshness freshness,
      Counters counters,
      NodeThreads threads,
      NodeClock clock) {
    this.spec = spec;
    this.local = local;
    this.freshness = freshness;
    this.counters = counters;
    this.threads = threads;
    this.clock = clock;
    policy = spec.policy();
  }

  /**
   * Whether the caller may leave before its load ends. Never with a loader that was passed to the
   * read, which is promised to run during the call.
   */
  boolean mayTimeOutSoftly(List<K> keys, Caller<K, V> caller) {
    return !policy.softTimeout().isZero()
        && caller.onMiss == OnMiss.LOAD
        && (caller.loader == spec.loader() || caller.loader == spec.bulkLoader())
        && keys.stream().anyMatch(key -> expired(key, caller, policy.softTimeoutAge()) != null);
  }

  CompletableFuture<Answer<K, V>> backing(
      K key, Caller<K, V> caller, CompletableFuture<Answer<K, V>> fresh, boolean softTimeout) {
    if (!softTimeout && policy.staleIfErrorAge().isZero()) {
      return fresh;
    }
    var answer = new CompletableFuture<Answer<K, V>>();
    var unused =
        fresh.whenComplete(
            (found, failure) -> {
              if (found != null) {
                answer.complete(found);
              } else {
                try {
                  serve(answer, key, caller, policy.staleIfErrorAge());
                } finally {
                  answer.completeExceptionally(failure);
                }
              }
            });
    if (softTimeout) {
      threads.after(
          policy.softTimeout().toNanos(),
          () -> serve(answer, key, caller, policy.softTimeoutAge()));
    }
    return answer;
  }

  /**
   * The entry that {@code staleIfError} serves, which is then counted; or null if there is none.
   */
  @Nullable Entry<V> afterError(K key, Caller<K, V> caller) {
    Entry<V> entry =
        policy.staleIfErrorAge().isZero() ? null : expired(key, caller, policy.staleIfErrorAge());
    if (entry != null) {
      counters.count(Counters.Event.STALE_READ);
    }
    return entry;
  }

  private void serve(
      CompletableFuture<Answer<K, V>> answer, K key, Caller<K, V> caller, Duration greatestAge) {
    Entry<V> entry = answer.isDone() ? null : expired(key, caller, greatestAge);
    if (entry != null) {
      counters.count(Counters.Event.STALE_READ);
      answer.complete(Answer.Found.inL1(entry));
    }
  }

  private @Nullable Entry<V> expired(K key, Caller<K, V> caller, Duration greatestAge) {
    Entry<V> entry = local.peek(key);
    long now = clock.now();
    return entry != null
            && now - entry.bornAt() < greatestAge.toNanos()
            && !entry.provisional()
            && caller.accepts(entry)
            && entry.isTrusted(freshness, now)
        ? entry
        : null;
  }
}
