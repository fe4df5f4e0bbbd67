package io.l1l2.cache.internal.lastgood;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Entry;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one cache remembers for when its loads fail. The defaults are those of a cache that
 * remembers nothing.
 */
public interface LastKnownGood<K, V> {
  static <K, V> LastKnownGood<K, V> off() {
    return new LastKnownGood<>() {};
  }

  /** Takes the key's newest value. It is called under the key's lock, and runs no codec. */
  default void landed(Flight<K, V> flight, Entry<V> entry) {}

  /** Ends the key's back-off: the source has answered, or was written to and so may be back. */
  default void retryAtOnce(K key) {}

  /** Begins or extends the key's back-off, after a load with this basis has failed. */
  default void failed(K key, Basis attempt, Throwable failure) {}

  /** The key's back-off, if its loads are failing and it has a value to stand in. */
  default @Nullable Backoff backoff(K key) {
    return null;
  }

  /** The key's last value in this process, if it is young enough. It does no I/O. */
  default @Nullable Entry<V> peek(K key) {
    return null;
  }

  /**
   * Takes the key's last value from Redis if that is newer, for {@link #peek}. The result tells
   * whether it did, and is never a failure.
   */
  default CompletableFuture<Boolean> recall(K key, Address address) {
    return completedFuture(false);
  }

  /** Runs on the maintenance thread, and tells whether anything is still to be sent or saved. */
  default boolean tick() {
    return false;
  }

  /** Hands what has changed to Redis and the disk, before the node disconnects. */
  default void flush() {}

  default void close() {}
}
