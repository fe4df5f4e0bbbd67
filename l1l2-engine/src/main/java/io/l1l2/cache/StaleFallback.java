package io.l1l2.cache;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stale-if-error and the soft timeout: answers a read with the expired entry in L1. The entry must
 * be as trusted as a fresh one at the moment it is served, so it is never an invalidated value.
 */
final class StaleFallback<K, V> {
  private final CacheCore<K, V> cache;
  private final CachePolicy policy;

  StaleFallback(CacheCore<K, V> cache) {
    this.cache = cache;
    policy = cache.spec.policy();
  }

  /** Whether the call may leave before its load ends, which a loader passed to it must not see. */
  boolean mayTimeOutSoftly(List<K> keys, Call<K, V> call) {
    return !policy.softTimeout().isZero()
        && call.onMiss == Call.OnMiss.LOAD
        && (call.loader == cache.spec.loader() || call.loader == cache.spec.bulkLoader())
        && keys.stream().anyMatch(key -> expired(key, call, policy.softTimeoutAge()) != null);
  }

  CompletableFuture<Answer<K, V>> backing(
      K key, Call<K, V> call, CompletableFuture<Answer<K, V>> fresh, boolean softTimeout) {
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
                serve(answer, key, call, policy.staleIfErrorAge());
                answer.completeExceptionally(failure);
              }
            });
    if (softTimeout) {
      cache.node.threads.after(
          policy.softTimeout().toNanos(), () -> serve(answer, key, call, policy.softTimeoutAge()));
    }
    return answer;
  }

  private void serve(
      CompletableFuture<Answer<K, V>> answer, K key, Call<K, V> call, Duration greatestAge) {
    Entry<V> entry = answer.isDone() ? null : expired(key, call, greatestAge);
    if (entry != null) {
      cache.counters.count(Counters.Event.STALE_READ);
      answer.complete(Answer.of(entry, Read.Level.L1));
    }
  }

  private @Nullable Entry<V> expired(K key, Call<K, V> call, Duration greatestAge) {
    Entry<V> entry = cache.local.peek(key);
    long now = cache.node.clock.getAsLong();
    return entry != null
            && now - entry.lifetime.bornAt() < greatestAge.toNanos()
            && !entry.lifetime.provisional()
            && call.accepts(entry)
            && entry.isTrusted(cache.freshness, now)
        ? entry
        : null;
  }
}
