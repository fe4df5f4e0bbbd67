package io.l1l2.cache.internal.read;

import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Lifetime;

/** Which cached values a read accepts, beyond being current. */
public sealed interface Demand {

  /** Whether a value with this lifetime answers a read that began at this time. */
  boolean accepts(Lifetime lifetime, long startedAt);

  default boolean accepts(Entry<?> entry, long startedAt) {
    return accepts(entry.lifetime(), startedAt);
  }

  /** Whether the read uses the cache at all. If not, it neither joins a load nor stores its own. */
  default boolean usesCache() {
    return true;
  }

  /** The stricter of this demand and a greatest age. */
  default Demand noOlderThan(long nanos) {
    return new MaxAge(nanos);
  }

  /** An ordinary read. */
  record AnyAge() implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return true;
    }
  }

  /** A read through {@code maxAge}. */
  record MaxAge(long nanos) implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return startedAt - lifetime.bornAt() <= nanos;
    }

    @Override
    public Demand noOlderThan(long other) {
      return new MaxAge(Math.min(nanos, other));
    }
  }

  /** A read through {@code fromSource}. */
  record FromSource() implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return false;
    }

    @Override
    public boolean usesCache() {
      return false;
    }

    @Override
    public Demand noOlderThan(long nanos) {
      return this;
    }
  }

  /** Any read of a bypassed cache. Its value may go to a handle, so it is kept apart as usual. */
  record Bypassing() implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return false;
    }

    @Override
    public boolean usesCache() {
      return false;
    }
  }

  /** A loader's read, which does not take a value that a refresh has replaced. */
  record AsInput(Demand otherwise) implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return otherwise.accepts(lifetime, startedAt);
    }

    @Override
    public boolean accepts(Entry<?> entry, long startedAt) {
      return entry.basis().cover() != Basis.Cover.SUPERSEDED && otherwise.accepts(entry, startedAt);
    }

    @Override
    public boolean usesCache() {
      return otherwise.usesCache();
    }
  }

  /** A background read that wants any entry but this one, even the same value vouched for anew. */
  record OtherThan(Entry<?> outdated) implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return true;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean accepts(Entry<?> entry, long startedAt) {
      return entry != outdated;
    }
  }

  /** A background read that wants a value which was loaded after this time. */
  record NewerThan(long bornAt) implements Demand {
    @Override
    public boolean accepts(Lifetime lifetime, long startedAt) {
      return lifetime.bornAt() - bornAt > 0;
    }
  }
}
