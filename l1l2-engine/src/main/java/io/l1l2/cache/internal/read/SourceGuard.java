package io.l1l2.cache.internal.read;

import dev.failsafe.CircuitBreaker;
import dev.failsafe.RateLimiter;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.LoadRejectedException;
import io.l1l2.cache.LoadRejectedException.Reason;
import io.l1l2.cache.internal.concurrent.Bulkhead;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.concurrent.Ticks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether, and when, one cache may call its loader: breaker, rate limit, bulkhead. */
public final class SourceGuard {
  private static final Logger log = LoggerFactory.getLogger(SourceGuard.class);

  private final Bulkhead bulkhead;
  private final NodeClock clock;
  private final String name;
  private final Duration waitLimit;
  private final NodeThreads threads;
  private final Ticks.Sleeper timeouts;
  private final @Nullable CircuitBreaker<Object> breaker;
  private final @Nullable RateLimiter<Object> rateLimit;

  public SourceGuard(
      String name,
      CachePolicy policy,
      NodeThreads threads,
      Ticks.Sleeper timeouts,
      NodeClock clock) {
    this.timeouts = timeouts;
    this.clock = clock;
    this.name = name;
    this.threads = threads;
    waitLimit = policy.waitLimit();
    bulkhead = new Bulkhead(policy.maxConcurrentLoads(), policy.maxWaitingLoads(), clock);
    rateLimit =
        policy.maxLoadsPerSecond() == 0
            ? null
            : RateLimiter.burstyBuilder(policy.maxLoadsPerSecond(), Duration.ofSeconds(1)).build();
    breaker =
        policy.circuitBreakerFailures() == 0
            ? null
            : CircuitBreaker.builder()
                .withFailureThreshold(policy.circuitBreakerFailures())
                .withSuccessThreshold(1)
                .withDelay(policy.circuitBreakerDelay())
                .onOpen(event -> log.warn("Cache '{}' stops calling its failing loader", name))
                .onClose(event -> log.info("Cache '{}' calls its loader again", name))
                .build();
  }

  Bulkhead.Ticket ticket(boolean mayWait) {
    return bulkhead.ticket(clock.real() + (mayWait ? waitLimit.toNanos() : 0));
  }

  /** Completes when the load may run, or fails with {@link LoadRejectedException}. */
  CompletableFuture<Void> admit(Bulkhead.Ticket ticket) {
    if (isOpen()) {
      return CompletableFuture.failedFuture(rejected(Reason.CIRCUIT_OPEN));
    }
    // Background work takes only what is free now, and leaves the coming seconds to callers.
    Duration delay =
        rateLimit == null
            ? Duration.ZERO
            : rateLimit.tryReservePermit(ticket.isBackground() ? Duration.ZERO : waitLimit);
    if (delay.isNegative()) {
      return CompletableFuture.failedFuture(rejected(Reason.RATE_LIMITED));
    }
    if (delay.isZero()) {
      enter(ticket);
    } else {
      threads.after(delay.toNanos(), () -> enter(ticket));
    }
    var admitted = new CompletableFuture<Void>();
    var unused =
        ticket.admitted.thenAccept(
            granted -> {
              if (granted) {
                admitted.complete(null);
              } else {
                admitted.completeExceptionally(rejected(Reason.BULKHEAD_FULL));
              }
            });
    return admitted;
  }

  private void enter(Bulkhead.Ticket ticket) {
    ticket.enter();
    watchTimeouts();
  }

  /** Has the timer look at this cache, until no load runs or waits. */
  void watchTimeouts() {
    timeouts.wake();
  }

  /**
   * Asks the breaker again, just before the loader runs. After a yes, {@link #record} must be
   * called.
   */
  boolean tryStart() {
    return breaker == null || breaker.tryAcquirePermit();
  }

  void record(boolean succeeded) {
    if (breaker != null && succeeded) {
      breaker.recordSuccess();
    } else if (breaker != null) {
      breaker.recordFailure();
    }
  }

  /** Turns away the loads that have waited for the whole wait limit. */
  void turnAwayOverdue() {
    bulkhead.expire(clock.real());
  }

  public void turnAwayAll() {
    bulkhead.expire(clock.real() + waitLimit.toNanos());
  }

  public int running() {
    return bulkhead.running();
  }

  public int waiting() {
    return bulkhead.waiting();
  }

  public boolean isOpen() {
    return breaker != null && breaker.isOpen() && !breaker.getRemainingDelay().isZero();
  }

  LoadRejectedException rejected(Reason reason) {
    return new LoadRejectedException(name, reason);
  }
}
