package io.l1l2.cache.internal.model;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a hit needs of an {@link Entry}. The JVM lays out a superclass's fields first, so these
 * lie together, mostly in one cache line.
 */
abstract class EntryHead<V> {
  /** Until when it is current, unless there is a new doubt. */
  volatile long deadline;

  /** The latest {@link Doubts} stamp under which it was found not to be suspect. */
  volatile long stamp;

  /** Set when it is installed, which is before it can be current. */
  public @Nullable Object key;

  /** For L1 to limit how many of its reads eviction hears of. */
  public byte readsTold;

  /** The instance that all readers get, what makes their copies, or null for an absence. */
  final @Nullable Object value;

  final boolean copied;

  EntryHead(Snapshot<V> snapshot) {
    copied = snapshot.copies() != null;
    value = copied ? snapshot.copies() : snapshot.shared();
  }

  public final boolean isCurrent(long now, long latestStamp) {
    return now - deadline < 0 && stamp == latestStamp;
  }

  /** The value for one reader. */
  @SuppressWarnings("unchecked")
  public final @Nullable V read() {
    return copied ? ((Supplier<V>) requireNonNull(value)).get() : (V) value;
  }

  public final boolean isAbsent() {
    return value == null;
  }
}
