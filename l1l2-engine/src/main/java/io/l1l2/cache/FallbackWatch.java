package io.l1l2.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A handle that always answers from memory. It gives the newest value that this node has had, of
 * any age, also while a reload runs or fails. {@link #isConfirmed} tells whether that is current.
 */
public interface FallbackWatch<V> extends Watch<V> {
  /**
   * The newest value, or the fallback if the key is absent or there has been no value yet. It never
   * blocks and never throws, not even after the handle or the node was closed.
   *
   * <p>The node's own {@code put} shows at once. If a codec fails to copy a mutable value, that
   * read gets the fallback, and {@link #lastError} tells why.
   */
  @Override
  V get();

  /** The time since the source was read for the value or absence. Empty before there is any. */
  Optional<Duration> age();

  /** Whether the value keeps the promises of {@link TieredCache#get(Object)} at this moment. */
  boolean isConfirmed();

  /** Why the latest attempt to get a current value failed. Empty once one has succeeded. */
  Optional<Throwable> lastError();

  /**
   * For start-up code: waits until the first load has succeeded or failed, the time is up, or the
   * thread is interrupted, which it then stays.
   *
   * @return whether the handle has a value or an absence, which may be an unconfirmed one
   */
  @CanIgnoreReturnValue
  boolean awaitFirstValue(Duration timeout);

  /** The listener gets what {@link #get} gives, and so never null. */
  @Override
  @CanIgnoreReturnValue
  FallbackWatch<V> onChange(Consumer<? super @Nullable V> listener);

  /** The listener gets what {@link #get} gives, and so the fallback until there is a value. */
  @Override
  @CanIgnoreReturnValue
  FallbackWatch<V> onValue(Consumer<? super @Nullable V> listener);
}
