package io.l1l2.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.failsafe.RateLimiter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts one cache's background reads, a bounded number at a time, with the cache's own loader. */
final class Refresher<K, V> {
  private static final Logger log = LoggerFactory.getLogger(Refresher.class);
  private static final int MAX_RUNNING = 1024;

  private final CacheCore<K, V> cache;
  private final Semaphore slots = new Semaphore(MAX_RUNNING);
  private final RateLimiter<Object> failureLog =
      RateLimiter.burstyBuilder(1, Duration.ofMinutes(1)).build();

  Refresher(CacheCore<K, V> cache) {
    this.cache = cache;
  }

  /** Replaces an entry whose fetch the caller has claimed, while readers keep using it. */
  void replace(K key, Entry<V> entry) {
    LongSupplier clock = cache.node.clock;
    // Near its expiry only a newer value will do. Before that, Redis's word for this one is enough.
    boolean expiring = clock.getAsLong() - Lifetimes.hotRefreshAt(entry.lifetime) >= 0;
    var unused =
        start(key, entry, expiring)
            .whenComplete(
                (answer, failure) ->
                    entry.fetchEnded(clock.getAsLong(), answer != null || failure != null));
  }

  /** Refreshes a hot key ahead of its turn. */
  void sampled(K key, Entry<V> entry) {
    long now = cache.node.clock.getAsLong();
    if (now - Lifetimes.hotRefreshAt(entry.lifetime) >= 0
        && cache.hotKeys.isHot(key)
        && entry.beginFetch(now)) {
      replace(key, entry);
    }
  }

  /** Brings a hot key back before its next reader has to. */
  void refetch(K key) {
    if (cache.spec.policy().refreshAhead() && cache.local.flight(key) == null) {
      var unused = fetch(key);
    }
  }

  /** Reads a key unless L1 has it. The result is null if too many reads are running. */
  CompletableFuture<@Nullable Answer<K, V>> fetch(K key) {
    return start(key, null, false);
  }

  private CompletableFuture<@Nullable Answer<K, V>> start(
      K key, @Nullable Entry<V> outdated, boolean needsNewer) {
    if (!slots.tryAcquire()) {
      return completedFuture(null);
    }
    cache.counters.count(Counters.Event.REFRESH);
    return completedFuture(key)
        .<@Nullable Answer<K, V>>thenComposeAsync(
            k -> cache.reads.fetch(k, call(outdated, needsNewer)).thenApply(answer -> answer),
            cache.node.threads.workers)
        .whenComplete(
            (answer, failure) -> {
              slots.release();
              if (failure != null && !cache.node.isClosed()) {
                failed(Call.unwrap(failure));
              }
            });
  }

  private Call<K, V> call(@Nullable Entry<V> outdated, boolean needsNewer) {
    BulkLoader<K, V> loader = cache.spec.loader();
    Call.OnMiss onMiss = loader == null ? Call.OnMiss.REPORT : Call.OnMiss.LOAD;
    var call = new Call<>(cache.node, Call.Style.BACKGROUND, onMiss, loader, Call.ANY_AGE);
    if (outdated != null) {
      call.replace(outdated, needsNewer);
    }
    return call;
  }

  private void failed(Throwable failure) {
    cache.counters.count(Counters.Event.REFRESH_FAILURE);
    if (failureLog.tryAcquirePermit()) {
      log.warn(
          "A background read of cache '{}' failed (logged once a minute)",
          cache.spec.name(),
          failure);
    }
  }
}
