package io.l1l2.cache.internal.lastgood;

import io.l1l2.cache.internal.model.LastValue;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Keeps one cache's last values for the next process. The defaults keep nothing. */
public interface Saver<K, V> {
  static <K, V> Saver<K, V> none() {
    return new Saver<>() {};
  }

  /** Hands over what an earlier process saved, least recently used first. It does not throw. */
  default void restore(BiConsumer<K, LastValue<V>> taker) {}

  /** Notes that there is something new to save. */
  default void changed() {}

  /** Begins to save in the background, if that is due. Tells whether it needs another tick. */
  default boolean tick(Supplier<Map<K, LastValue<V>>> contents) {
    return false;
  }

  /** Saves on this thread if anything has changed, and never again. */
  default void close(Supplier<Map<K, LastValue<V>>> contents) {}
}
