package io.l1l2.cache.internal.l1;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.l1l2.cache.internal.model.Entry;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The Caffeine that bounds one kind of entries, and chooses which to evict. It nearly doubles an
 * entry's memory and most caches never fill, so it does nothing until it is started.
 */
final class Ranking<V> {
  /** It starts this fraction of the bound early, which leaves time to add the older entries. */
  static final int HEAD_START = 1024;

  private final long bound;
  private final Consumer<Entry<V>> evict;
  private volatile @Nullable Cache<Object, Entry<V>> caffeine;

  Ranking(long bound, Consumer<Entry<V>> evict) {
    this.bound = bound;
    this.evict = evict;
  }

  boolean hasNoRoom() {
    return bound == 0;
  }

  boolean isStarted() {
    return caffeine != null;
  }

  boolean isNeededFor(int count) {
    return count >= bound - bound / HEAD_START;
  }

  /** Called once, with the number of entries that there are. */
  void start(int count) {
    caffeine =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(bound)
            .initialCapacity(count) // Otherwise it ignores reads until it is half full.
            .<Object, Entry<V>>evictionListener(
                (key, entry, cause) -> evict.accept(requireNonNull(entry)))
            .build();
  }

  void put(Entry<V> entry) {
    Cache<Object, Entry<V>> ranked = caffeine;
    if (ranked != null) {
      ranked.put(requireNonNull(entry.key), entry);
    }
  }

  void remove(Entry<V> entry) {
    Cache<Object, Entry<V>> ranked = caffeine;
    if (ranked != null) {
      ranked.asMap().remove(entry.key, entry);
    }
  }

  /** Counts a read of the key, and tells whether it has the key. */
  boolean read(Object key) {
    Cache<Object, Entry<V>> ranked = caffeine;
    return ranked != null && ranked.getIfPresent(key) != null;
  }

  /** Some of the entries that it would evict first. */
  List<Entry<V>> coldest(int count) {
    Cache<Object, Entry<V>> ranked = caffeine;
    return ranked == null
        ? List.of()
        : ranked
            .policy()
            .eviction()
            .orElseThrow()
            .coldest(all -> all.limit(count).map(Map.Entry::getValue).toList());
  }
}
