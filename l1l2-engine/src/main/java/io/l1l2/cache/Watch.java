package io.l1l2.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A handle on one key, which is kept loaded and current in the background until it is closed. It
 * keeps the same promises as {@link TieredCache#get(Object)}.
 *
 * <p>All its loads run on the node's threads, the first one too, without the caller's context. The
 * node reloads the key when it changes, and checks every 50 ms for a {@code clear}, a tag
 * invalidation or a due refresh. After a failure it tries again in 50 ms, doubling up to 5 s, and
 * at once after a change.
 */
public interface Watch<V> extends AutoCloseable {
  /**
   * The current value, or null if the key is absent. It costs a clock read, with no map lookup, and
   * is not counted in the statistics. Between a change and its reload it reads as {@code get} does.
   *
   * @throws IllegalStateException if the handle is closed
   */
  @Nullable V get();

  /**
   * Calls the listener with each new value, on a background thread and one call at a time. A
   * listener that falls behind gets only the latest value; one that throws is logged and kept.
   *
   * <p>It gets null for an absent key, and is not called for a reload that finds the same value. It
   * also hears of a change whose Pub/Sub hint was lost.
   */
  @CanIgnoreReturnValue
  Watch<V> onChange(Consumer<? super @Nullable V> listener);

  /** Like {@link #onChange}, and first calls the listener with the value that the handle has. */
  @CanIgnoreReturnValue
  Watch<V> onValue(Consumer<? super @Nullable V> listener);

  /** Stops the background work and the listeners. */
  @Override
  void close();
}
