package io.l1l2.cache.internal.model;

/** The times of one value, on this node's clock. They never change. */
public interface Lifetime {
  /** When its load began, or a little earlier. */
  long bornAt();

  long expiresAt();

  /** From when a read has it reloaded. */
  long refreshAt();

  long loadNanos();

  /** Whether it was cut short because the value may predate another write. */
  boolean provisional();

  default long nanos() {
    return expiresAt() - bornAt();
  }

  /** The times of a value that has no {@link Entry} yet. */
  record Of(long bornAt, long expiresAt, long refreshAt, long loadNanos, boolean provisional)
      implements Lifetime {}
}
