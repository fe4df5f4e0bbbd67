package io.l1l2.cache.internal.l1;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.model.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries in one cache's L1, bounded in number. It counts their bytes for the {@link
 * ByteBudget}.
 *
 * <p>The {@link EntryTable} holds them. Once something has to be evicted, a {@link Ranking} has
 * them too, apart from those that are pinned. Absences have a ranking of their own, so that unknown
 * keys cannot displace values. The keys from before a ranking's start are its <i>backlog</i>, which
 * joins it a slice at a time, so that no one caller pays for a million.
 *
 * <p>Callers serialize {@link #put}, {@link #remove} and {@link #rank} per key.
 */
final class Residents<K, V> {
  /** With a slice for each new entry, the backlog is gone well before the bound is reached. */
  private static final int SLICE = 2 * Ranking.HEAD_START;

  final EntryTable<V> table = new EntryTable<>();
  private final Ranking<V> values;
  private final Ranking<V> absences;
  private final Predicate<Object> isPinned;
  private final LongAdder evictions;
  private final ByteBudget.Share bytes;

  /** Null until a ranking has started. */
  private volatile @Nullable RecentReads reads;

  /** Guarded by this object's lock. */
  private final ArrayList<K> backlog = new ArrayList<>();

  private volatile boolean hasBacklog;

  Residents(
      CachePolicy policy, Predicate<Object> isPinned, LongAdder evictions, ByteBudget.Share bytes) {
    this.isPinned = isPinned;
    this.bytes = bytes;
    this.evictions = evictions;
    values = new Ranking<>(policy.localMaximumSize(), this::evict);
    absences = new Ranking<>(policy.maxAbsentEntries(), this::evict);
  }

  @Nullable Entry<V> get(K key) {
    return table.get(key);
  }

  @SuppressWarnings("unchecked") // Put here as a K.
  K keyOf(Entry<V> entry) {
    return (K) requireNonNull(entry.key);
  }

  void recordRead(Entry<V> entry) {
    RecentReads recent = reads;
    if (recent != null) {
      recent.add(entry);
    }
  }

  /** Sampled reads are all that a ranking hears of while nothing misses. */
  void recordSampledRead(Entry<V> entry) {
    table.favour(entry);
    var unused = rankingOf(entry).read(keyOf(entry));
  }

  /** Brings the rankings up to date, before a new entry makes them choose. */
  void passOnReads() {
    RecentReads recent = reads;
    if (recent != null) {
      recent.drain(
          table.size(),
          key -> {
            var unused = values.read(key) || absences.read(key);
          });
    }
  }

  void put(K key, Entry<V> entry) {
    entry.key = key;
    if (rankingOf(entry).hasNoRoom() && !isPinned.test(key) && get(key) == null) {
      entry.retire(); // Caffeine would take it only to evict it.
      countEviction();
      return;
    }
    RecentReads recent = reads;
    if (recent != null) {
      recent.welcome(entry);
    }
    Entry<V> old = table.put(entry);
    bytes.add(entry.heapBytes() - (old == null ? 0L : old.heapBytes()));
    Ranking<V> ranking = rankingOf(entry);
    boolean ranked = ranking.isStarted() && !isPinned.test(key);
    if (old != null) {
      old.retire();
      if (!ranked || rankingOf(old) != ranking) {
        rankingOf(old).remove(old);
      }
    }
    if (ranked) {
      ranking.put(entry);
    } else if (ranking.isNeededFor(countOf(ranking))) {
      start(ranking);
      rank(key);
    }
  }

  /** Tells whether the entry was there. */
  @CanIgnoreReturnValue
  boolean remove(Entry<V> entry) {
    boolean removed = drop(entry);
    rankingOf(entry).remove(entry);
    return removed;
  }

  /** Puts the key's entry into its ranking, or takes it out if the key is pinned. */
  void rank(K key) {
    Entry<V> entry = get(key);
    if (entry != null && isPinned.test(key)) {
      rankingOf(entry).remove(entry);
    } else if (entry != null) {
      rankingOf(entry).put(entry);
    }
  }

  boolean hasBacklog() {
    return hasBacklog;
  }

  /** Takes a slice off the backlog. The caller must {@link #rank} each of its keys. */
  synchronized List<K> takeBacklog() {
    List<K> slice = backlog.subList(Math.max(0, backlog.size() - SLICE), backlog.size());
    List<K> keys = List.copyOf(slice);
    slice.clear();
    if (backlog.isEmpty()) {
      backlog.trimToSize();
      hasBacklog = false;
    }
    return keys;
  }

  /** Starts the rankings although no bound on numbers is near, for {@link #coldest}. */
  void startRankings() {
    for (Ranking<V> ranking : List.of(values, absences)) {
      if (countOf(ranking) > 0) {
        start(ranking);
      }
    }
  }

  /** Some of the ranked entries that would be evicted first, values before absences. */
  List<Entry<V>> coldest(int count) {
    List<Entry<V>> found = new ArrayList<>(values.coldest(count));
    if (!hasBacklog()) {
      found.addAll(absences.coldest(count - found.size()));
    }
    return found;
  }

  void countEviction() {
    evictions.increment();
  }

  /**
   * Starts the ranking first and copies the table second, while {@link #put} writes the table first
   * and looks at the ranking second. So an entry that is added meanwhile is seen by one of them.
   */
  private synchronized void start(Ranking<V> ranking) {
    if (ranking.isStarted()) {
      return;
    }
    RecentReads recent = requireNonNullElseGet(reads, RecentReads::new);
    reads = recent;
    hasBacklog = true; // Already, so that each entry added meanwhile waits to take its slice.
    ranking.start(countOf(ranking));
    for (Entry<V> entry : table.copy()) {
      if (rankingOf(entry) == ranking) {
        recent.welcome(entry);
        backlog.add(keyOf(entry));
      }
    }
  }

  private void evict(Entry<V> entry) {
    if (drop(entry)) {
      countEviction();
    }
  }

  private boolean drop(Entry<V> entry) {
    entry.retire();
    boolean removed = table.remove(entry);
    if (removed) {
      bytes.add(-entry.heapBytes());
    }
    return removed;
  }

  private Ranking<V> rankingOf(Entry<V> entry) {
    return entry.isAbsent() ? absences : values;
  }

  private int countOf(Ranking<V> ranking) {
    return ranking == absences ? table.absences() : table.values();
  }
}
