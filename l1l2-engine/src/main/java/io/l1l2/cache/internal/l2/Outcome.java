package io.l1l2.cache.internal.l2;

import io.l1l2.bus.Position;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Whether Redis has acknowledged a write, and where. Few ask for the receipt, so it is made on
 * demand.
 */
public final class Outcome {
  public static final Outcome QUEUED = new Outcome(0, null, 0);

  private final int shard;
  private final @Nullable Position position;

  /** Tells apart the receipts of writes that have no one position. */
  private final long random;

  private Outcome(int shard, @Nullable Position position, long random) {
    this.shard = shard;
    this.position = position;
    this.random = random;
  }

  /** Acknowledged at one position of one shard. */
  public static Outcome at(int shard, Position position) {
    return new Outcome(shard, position, 0);
  }

  /** Acknowledged, in any number of shards. */
  public static Outcome acknowledged() {
    return new Outcome(0, null, ThreadLocalRandom.current().nextLong());
  }

  @SuppressWarnings("ReferenceEquality")
  public boolean isAcknowledged() {
    return this != QUEUED;
  }

  public Optional<String> receipt() {
    if (!isAcknowledged()) {
      return Optional.empty();
    }
    return Optional.of(position == null ? Receipt.anywhere(random) : Receipt.at(shard, position));
  }
}
