package io.l1l2.cache.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.Lookup;
import io.l1l2.cache.Read;
import io.l1l2.cache.internal.concurrent.Failures;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.lastgood.Backoff;
import io.l1l2.cache.internal.lastgood.LastKnownGood;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.OnMiss;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers reads with the last known good value: after their load has failed, or at once while the
 * key's loads keep failing. Then one reader in each back-off interval tries the source again.
 */
public final class StandIns<K, V> {
  private static final Logger log = LoggerFactory.getLogger(StandIns.class);

  /** Reads distinct keys from Redis or the source. */
  interface FreshReads<K, V> {
    List<CompletableFuture<Answer<K, V>>> read(List<K> keys, Caller<K, V> caller);
  }

  /** A key's read, from before it began. */
  private record Attempt<K>(K key, Address address, Basis basis) {}

  private final CacheSpec<K, V> spec;
  private final LastKnownGood<K, V> lastKnown;
  private final LocalTier<K, V> local;
  private final Freshness freshness;
  private final Misses<K, V> misses;
  private final Callers callers;
  private final Counters counters;
  private final NodeClock clock;
  private final Lifecycle lifecycle;
  private final LogThrottle failureLog;

  public StandIns(
      CacheSpec<K, V> spec,
      LastKnownGood<K, V> lastKnown,
      LocalTier<K, V> local,
      Freshness freshness,
      Misses<K, V> misses,
      Callers callers,
      Counters counters,
      NodeClock clock,
      Lifecycle lifecycle) {
    this.spec = spec;
    this.lastKnown = lastKnown;
    this.local = local;
    this.freshness = freshness;
    this.misses = misses;
    this.callers = callers;
    this.counters = counters;
    this.clock = clock;
    this.lifecycle = lifecycle;
    failureLog = LogThrottle.oncePerMinute(clock);
  }

  /** Reads distinct keys, and stands in for those that fail. */
  List<CompletableFuture<Answer<K, V>>> read(
      List<K> keys, Caller<K, V> caller, FreshReads<K, V> fresh) {
    if (spec.policy().lastKnownGoodAge().isZero()
        || caller.onMiss != OnMiss.LOAD
        || !caller.demand.usesCache()) {
      return fresh.read(keys, caller);
    }
    lifecycle.ensureOpen();
    Map<K, Attempt<K>> attempts = new HashMap<>();
    caller.context.run(() -> keys.forEach(key -> attempts.put(key, attempt(key, caller))));

    Map<K, CompletableFuture<Answer<K, V>>> answers = new HashMap<>();
    List<K> awaited = new ArrayList<>();
    List<K> inBackground = new ArrayList<>();
    for (K key : keys) {
      Backoff backoff = attempts.get(key) == null ? null : lastKnown.backoff(key);
      Entry<V> last = backoff == null ? null : accepted(key, caller.demand);
      if (backoff == null || last == null) {
        awaited.add(key);
        continue;
      }
      // A reader who retried while a load runs would only join it.
      boolean retries =
          !(local.flight(key) instanceof LoadFlight) && backoff.claimRetry(clock.now());
      if (retries && !mayLoadInBackground(caller)) {
        awaited.add(key);
        continue;
      } else if (retries) {
        inBackground.add(key);
      }
      answers.put(key, completedFuture(served(last, Read.Level.L1, backoff.failure())));
    }
    retry(inBackground, caller, attempts);
    if (!awaited.isEmpty()) {
      List<CompletableFuture<Answer<K, V>>> reads = fresh.read(awaited, caller);
      for (int i = 0; i < awaited.size(); i++) {
        K key = awaited.get(i);
        answers.put(key, backed(reads.get(i), attempts.get(key), caller.demand));
      }
    }
    List<CompletableFuture<Answer<K, V>>> inOrder = new ArrayList<>(keys.size());
    keys.forEach(key -> inOrder.add(answers.get(key)));
    return inOrder;
  }

  /** Null if the key filter answers for the key. */
  private @Nullable Attempt<K> attempt(K key, Caller<K, V> caller) {
    Address address = misses.addressOf(key, caller);
    return address == null
        ? null
        : new Attempt<>(key, address, freshness.begin(address, clock.now()));
  }

  /** Never with a loader that was passed to the read, which is promised to run during the call. */
  private boolean mayLoadInBackground(Caller<K, V> caller) {
    return (caller.loader == spec.loader() || caller.loader == spec.bulkLoader())
        && (!caller.style.isOnCallersThread() || spec.policy().refreshInBackground());
  }

  private void retry(List<K> keys, Caller<K, V> caller, Map<K, Attempt<K>> attempts) {
    if (keys.isEmpty()) {
      return;
    }
    List<CompletableFuture<Answer<K, V>>> reads =
        misses.read(keys, callers.background(caller.demand, caller.loader, caller.context));
    for (int i = 0; i < keys.size(); i++) {
      Attempt<K> attempt = requireNonNull(attempts.get(keys.get(i)));
      var unused =
          reads
              .get(i)
              .thenApply(answer -> Read.Level.SOURCE)
              .exceptionallyCompose(failure -> recover(attempt, Failures.unwrap(failure)));
    }
  }

  private CompletableFuture<Answer<K, V>> backed(
      CompletableFuture<Answer<K, V>> fresh, @Nullable Attempt<K> attempt, Demand demand) {
    return attempt == null
        ? fresh
        : fresh.exceptionallyCompose(
            failure ->
                afterFailure(attempt, demand, Failures.unwrap(failure))
                    .thenCompose(last -> last.isPresent() ? completedFuture(last.get()) : fresh));
  }

  private CompletableFuture<Optional<Answer<K, V>>> afterFailure(
      Attempt<K> attempt, Demand demand, Throwable failure) {
    // These are no failures of the source.
    if (lifecycle.isClosed()
        || failure instanceof Source.Unwanted
        || Source.isOfTheThread(failure)) {
      return completedFuture(Optional.empty());
    }
    return recover(attempt, failure)
        .thenApply(
            level ->
                Optional.ofNullable(accepted(attempt.key(), demand))
                    .map(last -> served(last, level, failure)));
  }

  /** Looks for a newer value in Redis, and backs off. The result tells which level had the last. */
  private CompletableFuture<Read.Level> recover(Attempt<K> attempt, Throwable failure) {
    return lastKnown
        .recall(attempt.key(), attempt.address())
        .thenApply(
            fromRedis -> {
              lastKnown.failed(attempt.key(), attempt.basis(), failure);
              return fromRedis ? Read.Level.L2 : Read.Level.L1;
            });
  }

  private @Nullable Entry<V> accepted(K key, Demand demand) {
    Entry<V> last = lastKnown.peek(key);
    return last != null && demand.accepts(last, clock.now()) ? last : null;
  }

  private Answer<K, V> served(Entry<V> last, Read.Level level, Throwable failure) {
    counters.count(Counters.Event.STALE_READ);
    if (failureLog.allows()) {
      log.warn(
          "Cache '{}' serves last known good values, as a load failed (logged once a minute)",
          spec.name(),
          failure);
    }
    return new Answer.LastKnown<>(last, level, failure);
  }

  // The rest is for callers who read the source themselves, after a lookup has missed.

  /** What to answer without trying the source, unless it is this caller's turn to. */
  public Optional<Answer<K, V>> insteadOfLoading(Lookup<V> miss) {
    Attempt<K> attempt = attemptOf(miss);
    Backoff backoff = attempt == null ? null : lastKnown.backoff(attempt.key());
    if (attempt == null || backoff == null || backoff.claimRetry(clock.now())) {
      return Optional.empty();
    }
    return Optional.ofNullable(lastKnown.peek(attempt.key()))
        .map(last -> served(last, Read.Level.L1, backoff.failure()));
  }

  /** What to answer now that the caller's load has failed. The result is never a failure. */
  public CompletableFuture<Optional<Answer<K, V>>> loadFailed(Lookup<V> miss, Throwable failure) {
    Attempt<K> attempt = attemptOf(miss);
    if (attempt == null) {
      return completedFuture(Optional.empty());
    }
    counters.count(Counters.Event.LOAD_FAILURE);
    return afterFailure(attempt, new Demand.AnyAge(), failure);
  }

  /** Ends the back-off, also if the caller goes on to cache nothing. */
  public void loadSucceeded(Lookup<V> miss) {
    Attempt<K> attempt = attemptOf(miss);
    if (attempt != null) {
      lastKnown.retryAtOnce(attempt.key());
    }
  }

  @SuppressWarnings("unchecked") // The miss is one of this cache's.
  private @Nullable Attempt<K> attemptOf(Lookup<V> miss) {
    if (!(miss instanceof FencedMiss<?, V> fenced)) {
      return null;
    }
    var flight = (LookupFlight<K, V>) fenced.flight;
    return new Attempt<>(flight.key(), flight.address(), flight.basis());
  }
}
