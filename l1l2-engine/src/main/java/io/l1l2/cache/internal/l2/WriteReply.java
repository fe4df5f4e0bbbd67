package io.l1l2.cache.internal.l2;

/** What became of a write's request to L2. */
public sealed interface WriteReply {
  /** What the writer is told. */
  Outcome outcome();

  /** Redis did not answer. The invalidation waits in the {@link ReplayQueue}. */
  record Queued() implements WriteReply {
    @Override
    public Outcome outcome() {
      return Outcome.QUEUED;
    }
  }

  /** The cache has no L2, so what L1 does is final. */
  record Alone(Outcome outcome) implements WriteReply {}

  /** The old value is gone, and the writer may not store a new one. */
  record Removed(Outcome outcome) implements WriteReply {}

  /** The old value is gone, and the writer may store its own under this lease. */
  record Leased(Outcome outcome, Lease lease) implements WriteReply {}

  /** The new value is in Redis. */
  record Stored(Outcome outcome, StoredAt at) implements WriteReply {}
}
