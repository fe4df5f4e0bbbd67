package io.l1l2.cache.internal.model;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.CachePolicy;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decides when one cache's values expire, and when they are due for a refresh. */
public final class Lifetimes<V> {
  private final CachePolicy policy;
  private final Function<? super V, Duration> ttlFromValue;
  private final boolean refreshes;

  public Lifetimes(CacheSpec<?, V> spec) {
    policy = spec.policy();
    ttlFromValue = spec.ttlFromValue();
    refreshes = policy.refreshAhead() && spec.loader() != null;
  }

  /** How long a new value may live, with jitter. Calls the user's function. */
  public long ttlOf(@Nullable V value) {
    Duration ttl = value == null ? policy.absentTtl() : ttlFromValue.apply(value);
    if (requireNonNull(ttl, "ttlFromValue returned null").isNegative()) {
      return 0;
    }
    long nanos = (ttl.compareTo(policy.ttl()) < 0 ? ttl : policy.ttl()).toNanos();
    return nanos - (long) (nanos * policy.ttlJitter() * ThreadLocalRandom.current().nextDouble());
  }

  /**
   * The lifetime of a value that a loader returned under a lease. If the source may not have caught
   * up with the last invalidation yet, the value lives only until it has.
   */
  public Lifetime ofLoaded(long bornAt, long ttl, long loadNanos, long nanosSinceInvalidation) {
    long lagLeft = policy.sourceLag().toNanos() - nanosSinceInvalidation;
    // Redis does not know when a clear happened, only when the first read after it came. That can
    // be much later than the clear, so the time left is cut to localTtl.
    long provisional = Math.min(lagLeft, policy.localTtl().toNanos());
    return lagLeft > 0
        ? of(bornAt, Math.min(ttl, provisional), loadNanos, true)
        : of(bornAt, ttl, loadNanos, false);
  }

  /** Cuts a lifetime short, and does not let it be served stale. */
  public Lifetime briefly(Lifetime full) {
    return brief(full.bornAt(), full.nanos(), full.loadNanos());
  }

  private Lifetime brief(long bornAt, long ttl, long loadNanos) {
    return of(bornAt, Math.min(ttl, policy.localTtl().toNanos()), loadNanos, true);
  }

  /** The lifetime of a written value. One that may be older than another's lives only briefly. */
  public Lifetime ofWritten(long bornAt, long ttl, boolean mayBeOutdated) {
    return mayBeOutdated ? brief(bornAt, ttl, 0) : of(bornAt, ttl, 0, false);
  }

  /**
   * A lifetime, cut to this node's {@code ttl}. The refresh leads the expiry by a tenth, plus the
   * time of a load, plus an exponentially distributed multiple of it, so that one node goes first.
   */
  public Lifetime of(long bornAt, long ttl, long loadNanos, boolean provisional) {
    long nanos = Math.min(ttl, policy.ttl().toNanos());
    long lead = 0;
    if (refreshes && !provisional) {
      double loads = 1 + ThreadLocalRandom.current().nextExponential();
      lead = Math.min(nanos / 2, nanos / 10 + (long) (loadNanos * loads));
    }
    return new Lifetime.Of(bornAt, bornAt + nanos, bornAt + nanos - lead, loadNanos, provisional);
  }

  /** From when a hot key is refreshed: a twentieth of its lifetime before the others. */
  public static long hotRefreshAt(Lifetime lifetime) {
    return lifetime.refreshAt() == lifetime.expiresAt()
        ? lifetime.expiresAt()
        : lifetime.refreshAt() - lifetime.nanos() / 20;
  }
}
