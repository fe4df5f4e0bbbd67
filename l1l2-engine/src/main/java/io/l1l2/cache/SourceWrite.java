package io.l1l2.cache;

import org.jspecify.annotations.Nullable;

/** Changes one key in the source, for {@link TieredCache#writeThrough}. */
@FunctionalInterface
public interface SourceWrite<V, E extends Exception> {
  /** Writes and commits, then returns what a loader would now read: null after a delete. */
  @Nullable V write() throws E;
}
