package io.l1l2.cache.internal.model;

import io.l1l2.cache.CachePolicy;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The one place that decides whether something in one cache's L1 may be served, and until when. */
public final class Freshness {
  private final Doubts doubts;
  private final Confirmations confirmations;
  private final FleetTerms terms;
  private final String cache;
  private final long localTtl;
  private final long staleWindow;
  private final boolean refreshAhead;
  private final AtomicLong clearedAt = new AtomicLong();

  public Freshness(
      String escapedName,
      CachePolicy policy,
      Doubts doubts,
      Confirmations confirmations,
      FleetTerms terms) {
    cache = escapedName;
    this.terms = terms;
    this.doubts = doubts;
    this.confirmations = confirmations;
    localTtl = confirmations.trustFor(policy).toNanos();
    staleWindow = policy.staleWhileRevalidate().toNanos();
    refreshAhead = policy.refreshAhead();
  }

  public long stamp() {
    return doubts.stamp();
  }

  /** The basis of a read that is about to begin. Any doubt from now on makes its result suspect. */
  public Basis begin(Address address, long now) {
    long stamp = doubts.stamp();
    long seq = confirmations.latestSeq(address.shard());
    return new Basis(
        address.shard(), address.generations().tagSlots(), stamp, seq, now, Basis.Cover.LOG);
  }

  /**
   * The basis of a plain read. A deposed master still answers those, so the value is current only
   * as of the last heartbeat. Null if that was so long ago that the value would soon need another
   * read.
   */
  public @Nullable Basis asOfLastHeartbeat(Basis begun) {
    long confirmedAt = confirmations.confirmedAt(begun.shard());
    return begun.knownAt() - confirmedAt < localTtl / 4
        ? begun.asOf(confirmedAt, Basis.Cover.LOG)
        : null;
  }

  public void doubtCache() {
    doubts.doubt(clearedAt::set);
  }

  /** Whether the cache or one of the key's tags was invalidated since. */
  public boolean isCleared(Basis basis) {
    return clearedAt.get() > basis.stamp() || doubts.hasDoubtedTag(basis);
  }

  /** Whether an operator has switched the cache off for now. */
  public boolean isBypassed() {
    return terms.isBypassed(cache);
  }

  public boolean isSuspect(Basis basis) {
    return isCleared(basis)
        || doubts.hasDoubtedShard(basis)
        || basis.hasChangedInput()
        || isBypassed();
  }

  /**
   * The last time at which the value was known to be current. Ask this first, and only then check
   * that no change has come. In the other order, an invalidated value would be trusted:
   *
   * <ol>
   *   <li>The reader finds that no change has come.
   *   <li>A heartbeat applies a change to the key, and publishes its time.
   *   <li>The reader takes that time, and trusts the old value for another {@code localTtl}.
   * </ol>
   */
  public long currentAt(Basis basis) {
    if (basis.cover() != Basis.Cover.LOG) {
      return basis.knownAt();
    }
    long confirmedAt = confirmations.confirmedAt(basis.shard());
    Inputs inputs = basis.inputs();
    if (inputs != null) {
      for (int shard : inputs.shards) {
        confirmedAt = Times.earlier(confirmedAt, confirmations.confirmedAt(shard));
      }
    }
    return Times.later(basis.knownAt(), confirmedAt);
  }

  /**
   * Until when no acknowledged invalidation can be overdue, given that the basis is not suspect.
   */
  public long trustedUntil(Basis basis) {
    return currentAt(basis) + Math.min(localTtl, terms.trustLimit());
  }

  /** Until when a read gets the value without waiting, as far as its own age goes. */
  public long servableUntil(Lifetime lifetime) {
    return lifetime.expiresAt() + (lifetime.provisional() ? 0 : staleWindow);
  }

  /**
   * From when a read has the entry replaced: the value is about to expire, Redis has a newer one,
   * or its trust is about to run out because Redis has gone quiet.
   */
  long dueAt(Basis basis, Lifetime lifetime, long trustedUntil) {
    if (!refreshAhead) {
      return lifetime.refreshAt();
    }
    if (basis.cover() == Basis.Cover.SUPERSEDED) {
      return basis.knownAt();
    }
    long lead = Math.min(localTtl / 2, localTtl / 5 + 2 * lifetime.loadNanos());
    return Times.earlier(lifetime.refreshAt(), trustedUntil - lead);
  }
}
