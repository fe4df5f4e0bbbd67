package io.l1l2.cache;

import java.time.Duration;
import java.util.Optional;

/** The outcome of a write. Either way, the writing node no longer serves the older value. */
public abstract class Invalidation {
  /** For the library's own subclasses. Later versions may add abstract methods. */
  protected Invalidation() {}

  /**
   * True if Redis confirmed it, which binds every other node. False if it is queued on this node,
   * to be replayed when Redis answers again. With {@linkplain TieredCachesBuilder#mirror mirrors},
   * it is true only if each of those confirmed it too.
   */
  public abstract boolean isAcknowledged();

  /**
   * A short text, safe in a URL, header or cookie, that lets another node {@linkplain
   * TieredCaches#catchUp catch up} with this write. Empty unless acknowledged.
   *
   * <p>It has at most 64 characters, and covers this write only.
   */
  public abstract Optional<String> receipt();

  /**
   * Waits until the write is in force on every node in the {@linkplain TieredCaches#nodes roster},
   * and in those of the node's {@linkplain TieredCachesBuilder#mirror mirrors}. With healthy nodes
   * that takes about two round trips. A node that does not answer is waited out by its {@code
   * localTtl}, counted from this call. A queued write is first waited for until Redis has it. If
   * the time is up, the thread is interrupted or the node is closed, the result is incomplete.
   */
  public abstract Propagation awaitEverywhere(Duration timeout);

  @Override
  public String toString() {
    return isAcknowledged() ? "acknowledged" : "queued";
  }
}
