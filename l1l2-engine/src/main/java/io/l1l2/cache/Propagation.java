package io.l1l2.cache;

import java.util.List;

/** How far a write had got when {@link Invalidation#awaitEverywhere} returned. */
public interface Propagation {
  /**
   * True if no read that starts from now on, on any node in the roster, sees the older value. That
   * includes derived values and handles. It is false if a node is {@linkplain #owed owed}, if Redis
   * has not acknowledged the write, or if the roster could not be read.
   *
   * <p>Two answers may still be older, and say so: a last known good value, which is marked stale,
   * and on a node that was {@linkplain #waitedOut waited out}, a handle that is not confirmed.
   */
  boolean isComplete();

  /** The nodes that have applied the write, and whose handles have the new value. */
  List<NodeInfo> confirmed();

  /** The nodes that stayed silent for their {@code localTtl}, and so trust nothing older. */
  List<NodeInfo> waitedOut();

  /** The nodes that may still serve the older value. */
  List<NodeInfo> owed();
}
