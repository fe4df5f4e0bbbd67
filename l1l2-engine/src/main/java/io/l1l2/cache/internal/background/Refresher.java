package io.l1l2.cache.internal.background;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.BulkLoader;
import io.l1l2.cache.internal.concurrent.CallersContext;
import io.l1l2.cache.internal.concurrent.Failures;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.model.Times;
import io.l1l2.cache.internal.read.Answer;
import io.l1l2.cache.internal.read.Caller;
import io.l1l2.cache.internal.read.Callers;
import io.l1l2.cache.internal.read.Demand;
import io.l1l2.cache.internal.read.Misses;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches one cache's keys that nobody is waiting for: on the node's threads, or on a reader's. */
public final class Refresher<K, V> {
  private static final Logger log = LoggerFactory.getLogger(Refresher.class);
  private static final int MAX_IN_BACKGROUND = 1024;

  private final String cache;
  private final Misses<K, V> misses;
  private final Callers callers;
  private final Counters counters;
  private final NodeThreads threads;
  private final NodeClock clock;
  private final Lifecycle lifecycle;
  private final Semaphore slots = new Semaphore(MAX_IN_BACKGROUND);
  private final LogThrottle failureLog;

  public Refresher(
      String cache,
      Misses<K, V> misses,
      Callers callers,
      Counters counters,
      NodeThreads threads,
      NodeClock clock,
      Lifecycle lifecycle) {
    this.cache = cache;
    this.misses = misses;
    this.callers = callers;
    this.counters = counters;
    this.threads = threads;
    this.clock = clock;
    this.lifecycle = lifecycle;
    failureLog = LogThrottle.oncePerMinute(clock);
  }

  /**
   * Replaces an entry on the node's threads, unless that is under way. With no loader, it only asks
   * Redis.
   */
  void replaceInBackground(
      K key, Entry<V> entry, @Nullable BulkLoader<K, V> loader, CallersContext context) {
    if (entry.beginFetch(clock.now())) {
      var unused =
          inBackground(key, demandFor(entry), loader, context)
              .whenComplete(
                  (answer, failure) ->
                      entry.fetchEnded(clock.now(), answer != null || failure != null));
    }
  }

  /**
   * Replaces entries in one call of the loader on this thread, except those that somebody else is
   * replacing. It does not throw: their values are still good.
   */
  void replaceHere(Map<K, Entry<V>> due, BulkLoader<K, V> loader) {
    long now = clock.now();
    List<K> keys = new ArrayList<>();
    List<Entry<V>> claimed = new ArrayList<>();
    due.forEach(
        (key, entry) -> {
          if (entry.beginFetch(now)) {
            keys.add(key);
            claimed.add(entry);
          }
        });
    if (keys.isEmpty()) {
      return;
    }
    counters.of(Counters.Event.REFRESH).add(keys.size());
    List<CompletableFuture<Answer<K, V>>> answers = List.of();
    try {
      Caller<K, V> caller = callers.refreshing(demandFor(claimed), loader);
      answers = misses.read(keys, caller);
      caller.await(CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new)));
    } catch (Throwable e) {
      failed(e);
    } finally {
      for (int i = 0; i < claimed.size(); i++) {
        claimed.get(i).fetchEnded(clock.now(), answers.isEmpty() || !wasSkipped(answers.get(i)));
      }
    }
  }

  private static boolean wasSkipped(CompletableFuture<? extends Answer<?, ?>> answer) {
    return !answer.isCompletedExceptionally() && answer.getNow(null) instanceof Answer.Skipped;
  }

  /**
   * Near its expiry, only a newer value helps. Before that, the entry is due because Redis has gone
   * quiet or has a new value, and whatever Redis has will do.
   */
  private Demand demandFor(Entry<V> entry) {
    return clock.now() - Lifetimes.hotRefreshAt(entry) >= 0
        ? new Demand.NewerThan(entry.bornAt())
        : new Demand.OtherThan(entry);
  }

  private Demand demandFor(List<Entry<V>> entries) {
    return entries.size() == 1
        ? demandFor(entries.get(0))
        : new Demand.NewerThan(
            entries.stream().map(entry -> entry.bornAt()).reduce(Times::later).orElseThrow());
  }

  /** Reads a key unless L1 has it. The result is null if too many such reads are running. */
  CompletableFuture<@Nullable Answer<K, V>> fetch(K key, @Nullable BulkLoader<K, V> loader) {
    return inBackground(key, new Demand.AnyAge(), loader, CallersContext.NONE);
  }

  private CompletableFuture<@Nullable Answer<K, V>> inBackground(
      K key, Demand demand, @Nullable BulkLoader<K, V> loader, CallersContext context) {
    if (!slots.tryAcquire()) {
      return completedFuture(null);
    }
    counters.count(Counters.Event.REFRESH);
    return completedFuture(key)
        .<@Nullable Answer<K, V>>thenComposeAsync(
            k ->
                misses
                    .read(k, callers.background(demand, loader, context))
                    .thenApply(answer -> answer),
            threads.workers)
        .whenComplete(
            (answer, failure) -> {
              slots.release();
              if (failure != null) {
                failed(Failures.unwrap(failure));
              }
            });
  }

  private void failed(Throwable failure) {
    if (lifecycle.isClosed()) {
      return;
    }
    counters.count(Counters.Event.REFRESH_FAILURE);
    if (failureLog.allows()) {
      log.warn("A refresh of cache '{}' failed (logged once a minute)", cache, failure);
    }
  }
}
