package io.l1l2.operations;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Propagation;
import java.time.Duration;
import java.util.List;

/**
 * How far a write has got. {@link Propagation} explains the components that it shares.
 *
 * @param acknowledged whether Redis is known to have the write
 */
public record Spread(
    boolean acknowledged,
    boolean complete,
    List<Member> confirmed,
    List<Member> waitedOut,
    List<Member> owed) {

  /** Waits as {@link Invalidation#awaitEverywhere} does, and reports the result. */
  public static Spread await(Invalidation write, Duration timeout) {
    Propagation result = write.awaitEverywhere(timeout);
    // Nodes are asked only once Redis has a write that was queued at first.
    boolean asked = result.isComplete() || !result.owed().isEmpty();
    return new Spread(
        write.isAcknowledged() || asked,
        result.isComplete(),
        Member.allOf(result.confirmed()),
        Member.allOf(result.waitedOut()),
        Member.allOf(result.owed()));
  }
}
