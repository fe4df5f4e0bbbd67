package io.l1l2.cache.internal.background;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.concurrent.CallersContext;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.read.Callers;
import io.l1l2.cache.internal.read.Demand;
import io.l1l2.cache.internal.read.Misses;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares sampled hits with the source. A difference may be a write whose invalidation is on its
 * way, so it counts only if the same value is still served, and still differs, after {@code
 * localTtl} and the source's lag.
 */
public final class Auditor<K, V> {
  private static final Logger log = LoggerFactory.getLogger(Auditor.class);

  private final CacheSpec<K, V> spec;
  private final Addresses<K> addresses;
  private final LocalTier<K, V> local;
  private final Freshness freshness;
  private final Misses<K, V> misses;
  private final Callers callers;
  private final Counters counters;
  private final NodeThreads threads;
  private final NodeClock clock;
  private final long interval;
  private final AtomicLong nextAt;

  public Auditor(
      CacheSpec<K, V> spec,
      Addresses<K> addresses,
      LocalTier<K, V> local,
      Freshness freshness,
      Misses<K, V> misses,
      Callers callers,
      Counters counters,
      NodeThreads threads,
      NodeClock clock) {
    this.spec = spec;
    this.addresses = addresses;
    this.local = local;
    this.freshness = freshness;
    this.misses = misses;
    this.callers = callers;
    this.counters = counters;
    this.threads = threads;
    this.clock = clock;
    nextAt = new AtomicLong(clock.real());
    interval = spec.policy().auditInterval().toNanos();
  }

  void sampled(K key, Entry<V> entry) {
    if (interval == 0) {
      return;
    }
    long now = clock.real();
    long due = nextAt.get();
    if (now - due >= 0 && nextAt.compareAndSet(due, now + interval)) {
      CachePolicy policy = spec.policy();
      long bound = policy.localTtl().plus(policy.sourceLag()).toNanos();
      counters.count(Counters.Event.AUDIT);
      CallersContext context = CallersContext.ofThisThread();
      ifDifferent(
          key,
          entry,
          context,
          () ->
              threads.after(
                  bound, () -> ifDifferent(key, entry, context, () -> report(key, entry))));
    }
  }

  /** Acts if the source differs from a value that is still served once the source has answered. */
  private void ifDifferent(K key, Entry<V> served, CallersContext context, Runnable action) {
    if (!isStillServed(key, served)) {
      return;
    }
    var caller = callers.background(new Demand.FromSource(), spec.loader(), context);
    var unused =
        completedFuture(key)
            .thenComposeAsync(k -> misses.read(k, caller), threads.workers)
            .thenAccept(
                answer -> {
                  if (!spec.isSame(served.read(), answer.value()) && isStillServed(key, served)) {
                    action.run();
                  }
                });
  }

  private boolean isStillServed(K key, Entry<V> served) {
    Entry<V> current = local.peek(key);
    return current != null
        && current.hasValueOf(served)
        && current.isTrusted(freshness, clock.now());
  }

  private void report(K key, Entry<V> served) {
    counters.count(Counters.Event.AUDIT_MISMATCH);
    log.warn(
        "{} differs from the source and was loaded {} ago: a write did not invalidate it",
        addresses.subjectOf(key),
        Duration.ofNanos(clock.now() - served.bornAt()));
  }
}
