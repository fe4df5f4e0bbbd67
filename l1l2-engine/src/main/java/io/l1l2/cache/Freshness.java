package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Position;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The one place that decides whether something in one cache's L1 may be served, and until when. */
final class Freshness {
  private final Doubts doubts;
  private final @Nullable InvalidationBus bus;
  private final long localTtl;
  private final long staleWindow;
  private final boolean refreshAhead;
  private final AtomicLong clearedAt = new AtomicLong();

  Freshness(CachePolicy policy, Doubts doubts, @Nullable InvalidationBus bus) {
    this.doubts = doubts;
    this.bus = bus;
    // With no other node, nothing can change unseen.
    localTtl = (bus == null ? Settings.LONGEST.multipliedBy(3) : policy.localTtl()).toNanos();
    staleWindow = policy.staleWhileRevalidate().toNanos();
    refreshAhead = policy.refreshAhead();
  }

  long stamp() {
    return doubts.stamp();
  }

  /** The basis of a read that is about to begin. The stamp must be taken first. */
  Basis begin(Address address, long now) {
    long stamp = doubts.stamp();
    Position latest = bus == null ? null : bus.latest(address.shard());
    long seq = latest == null ? 0 : latest.seq();
    return new Basis(
        address.shard(), address.generations().tagSlots(), stamp, seq, now, Basis.Cover.LOG);
  }

  /**
   * The basis of a plain read, which only the last heartbeat vouches for. Null unless that leaves
   * the value most of its trust.
   */
  @Nullable Basis asOfLastHeartbeat(Basis begun) {
    long confirmedAt = requireNonNull(bus).confirmedAt(begun.shard());
    return begun.knownAt() - confirmedAt < localTtl / 4
        ? begun.asOf(confirmedAt, Basis.Cover.LOG)
        : null;
  }

  void doubtCache() {
    doubts.doubt(clearedAt::set);
  }

  /** Whether the cache or one of the key's tags was invalidated since. */
  boolean isCleared(Basis basis) {
    return clearedAt.get() > basis.stamp() || doubts.hasDoubtedTag(basis);
  }

  boolean isSuspect(Basis basis) {
    return isCleared(basis) || doubts.hasDoubtedShard(basis);
  }

  /**
   * The last time at which the value was known to be current. A heartbeat applies its changes
   * before it publishes its time, so ask this first, and then check that no change has come.
   */
  long currentAt(Basis basis) {
    return bus != null && basis.cover() == Basis.Cover.LOG
        ? later(basis.knownAt(), bus.confirmedAt(basis.shard()))
        : basis.knownAt();
  }

  /**
   * Until when no acknowledged invalidation can be overdue, given that the basis is not suspect.
   */
  long trustedUntil(Basis basis) {
    return currentAt(basis) + localTtl;
  }

  /** Until when a read gets the value without waiting, as far as its own age goes. */
  long servableUntil(Lifetime lifetime) {
    return lifetime.expiresAt() + (lifetime.provisional() ? 0 : staleWindow);
  }

  /**
   * From when a read starts a background fetch: the value is about to expire, Redis has a newer
   * one, or its trust is about to run out because Redis has gone quiet.
   */
  long dueAt(Basis basis, Lifetime lifetime, long trustedUntil) {
    if (!refreshAhead) {
      return lifetime.refreshAt();
    }
    if (basis.cover() == Basis.Cover.SUPERSEDED) {
      return basis.knownAt();
    }
    long lead = Math.min(localTtl / 2, localTtl / 5 + 2 * lifetime.loadNanos());
    return earlier(lifetime.refreshAt(), trustedUntil - lead);
  }

  static long earlier(long a, long b) {
    return a - b < 0 ? a : b;
  }

  static long later(long a, long b) {
    return a - b < 0 ? b : a;
  }
}
