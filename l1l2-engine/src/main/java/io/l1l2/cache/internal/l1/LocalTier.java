package io.l1l2.cache.internal.l1;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.concurrent.HitCounter;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One cache's L1: its entries, and the flights that may become entries. Installing an entry and
 * applying a change both happen under the key's lock in the flight map, so a change either finds
 * the flight and detaches it, or finds the entry and removes it. No user code but the key's {@code
 * hashCode} and {@code equals} runs under that lock.
 */
public final class LocalTier<K, V> {

  /** What the tier tells the rest of the cache. It must not block. */
  public interface Observer<K, V> {
    /** A hit was picked at random. Tells whether its key is hot enough to be due already. */
    boolean sampled(K key, Entry<V> entry);

    /**
     * The flight brought the key's newest value, which L1 may or may not have taken. This is called
     * under the key's lock, and so in order.
     */
    void landed(Flight<K, V> flight, Entry<V> entry);

    /** The flight's read of the source failed. */
    void failed(Flight<K, V> flight, Throwable failure);
  }

  private static final int EVICTED_AT_A_TIME = 32;

  private final ConcurrentHashMap<K, Flight<K, V>> flights = new ConcurrentHashMap<>();
  private final Residents<K, V> residents;
  private final EntryTable<V> table;
  private final ChangeCounts changes = new ChangeCounts();
  private final Freshness freshness;
  private final Doubts doubts;
  private final LongSupplier clock;

  /** How many handles pin each key. */
  private final Map<K, Integer> pins = new ConcurrentHashMap<>();

  private @Nullable Observer<K, V> observer;
  private final HitCounter hits;
  private final ByteBudget.Share bytes;

  public LocalTier(
      CachePolicy policy,
      Freshness freshness,
      Doubts doubts,
      NodeClock clock,
      Counters counters,
      ByteBudget budget) {
    bytes = budget.open(this::evictBytes);
    this.freshness = freshness;
    this.doubts = doubts;
    this.clock = clock.entries();
    hits = counters.l1Hits;
    residents =
        new Residents<>(policy, pins::containsKey, counters.of(Counters.Event.EVICTION), bytes);
    table = residents.table;
  }

  /** Called once, before the first read. The observer is built on this tier, so it comes later. */
  public void reportTo(Observer<K, V> newObserver) {
    observer = newObserver;
  }

  /** The hit path: a lookup, a clock read and a comparison, then the bookkeeping. */
  public @Nullable Entry<V> hit(K key, Renewal<K, V> renewal) {
    // Reading the clock waits for all earlier memory loads. So the table's slot is fetched before
    // it and what the slot leads to after it, which measures faster than either other order.
    int hash = key.hashCode();
    Object slotKey = table.keyInSlot(hash);
    long now = clock.getAsLong();
    Entry<V> candidate = table.entryInSlot(hash, slotKey, key);
    Entry<V> entry = isCurrent(candidate, now) ? candidate : find(key, now, renewal);
    if (entry != null) {
      touch(key, entry, renewal);
    }
    return entry;
  }

  /** The key's entry, if it may be served at this time. */
  public @Nullable Entry<V> usable(K key, long now) {
    return usable(key, now, (same, due) -> due);
  }

  /** The same for a reader who does something about an entry that is due. */
  public @Nullable Entry<V> usable(K key, long now, Renewal<K, V> renewal) {
    Entry<V> candidate = table.inSlot(key);
    return isCurrent(candidate, now) ? candidate : find(key, now, renewal);
  }

  private boolean isCurrent(@Nullable Entry<V> entry, long now) {
    return entry != null && entry.isCurrent(now, doubts.stamp());
  }

  private @Nullable Entry<V> find(K key, long now, Renewal<K, V> renewal) {
    Entry<V> entry = residents.get(key);
    return entry == null || entry.isCurrent(now, doubts.stamp())
        ? entry
        : renew(key, entry, now, renewal);
  }

  /** Counts a hit, and lets eviction and hot-key detection know of it. */
  public void touch(K key, Entry<V> entry, Renewal<K, V> renewal) {
    if (hits.count()) {
      residents.recordSampledRead(entry);
      if (requireNonNull(observer).sampled(key, entry)) {
        var unused = renewal.due(key, entry);
      }
    } else {
      residents.recordRead(entry);
    }
  }

  /** The key's entry, even if it has expired or is suspect. */
  public @Nullable Entry<V> peek(K key) {
    return residents.get(key);
  }

  private @Nullable Entry<V> renew(K key, Entry<V> entry, long now, Renewal<K, V> renewal) {
    return switch (entry.renew(freshness, now)) {
      case UNUSABLE -> null;
      case CURRENT -> entry;
      case DUE -> renewal.due(key, entry);
    };
  }

  public @Nullable Flight<K, V> flight(K key) {
    return flights.get(key);
  }

  /** Registers the flight, or returns the one that already has the key and is worth waiting for. */
  public Flight<K, V> claim(Flight<K, V> flight) {
    Flight<K, V> before = flights.get(flight.key());
    Flight<K, V> holder =
        flights.compute(
            flight.key(),
            (key, other) -> {
              if (other == null) {
                return flight;
              } else if (other.yieldsTo(flight)
                  || (other.hasBegun() && freshness.isSuspect(other.basis()))) {
                overtake(other);
                return flight;
              }
              return other;
            });
    wakeIfDetached(before);
    return holder;
  }

  /** Registers the flight whatever else has the key. */
  public void displace(Flight<K, V> flight) {
    Flight<K, V> other = flights.put(flight.key(), flight);
    if (other != null) {
      other.detach();
    }
    wakeIfDetached(other);
  }

  /** Ends a flight, and installs its entry unless it was detached. Tells whether it did. */
  @CanIgnoreReturnValue
  public boolean land(Flight<K, V> flight, @Nullable Entry<V> entry) {
    boolean[] installed = {false};
    landUnderLock(
        flight.key(),
        (key, current) -> {
          if (entry != null) {
            installed[0] = offer(flight, entry, current == flight);
          }
          return current == flight ? null : current;
        });
    return installed[0];
  }

  /** For {@link #landUnregistered}. Like a flight's basis, it is taken before Redis is asked. */
  public int changeCount(K key) {
    return changes.of(key);
  }

  /**
   * Installs the entry of a flight that was never registered, unless the key has changed since that
   * count, or has an entry or a flight by now.
   */
  public void landUnregistered(Flight<K, V> flight, int changeCount, Entry<V> entry) {
    K key = flight.key();
    landUnderLock(
        key,
        (same, other) -> {
          if (other == null && changes.of(key) == changeCount && residents.get(key) == null) {
            var unused = offer(flight, entry, true);
          }
          return other;
        });
  }

  /** Runs a step that may install an entry, with the work of eviction around it. */
  private void landUnderLock(
      K key, BiFunction<K, @Nullable Flight<K, V>, @Nullable Flight<K, V>> step) {
    residents.passOnReads();
    flights.compute(key, step);
    rankBacklog();
    bytes.enforce();
  }

  /** Runs under the key's lock, and tells whether the entry was installed. */
  private boolean offer(Flight<K, V> flight, Entry<V> entry, boolean registered) {
    K key = flight.key();
    Entry<V> older = residents.get(key);
    boolean cacheable = entry.lifetime().nanos() > 0;
    boolean current = registered && flight.mayInstall(entry) && !freshness.isSuspect(entry.basis());
    if (current && cacheable) {
      residents.put(key, entry);
    } else if (registered && !cacheable && older != null) {
      residents.remove(older); // A value that may not be cached still ends the one before it.
    }
    // A write loses the key to any reader who comes before its reply, and that reader may fail.
    boolean newestWrite =
        flight.origin() == Flight.Origin.WRITER && (older == null || older.seq() < entry.seq());
    if (current || newestWrite) {
      requireNonNull(observer).landed(flight, entry);
    }
    return current && cacheable;
  }

  /** Passes on that the flight's read of the source failed. The flight must still be landed. */
  public void failed(Flight<K, V> flight, Throwable failure) {
    requireNonNull(observer).failed(flight, failure);
  }

  /** Forgets whatever is known of the key from before the change with this sequence number. */
  public void changed(K key, long seq) {
    changes.add(key); // Before the lock: a landing either sees this, or its entry is found below.

    Flight<K, V> before = flights.get(key);
    flights.compute(
        key,
        (k, flight) -> {
          Entry<V> entry = residents.get(key);
          if (entry != null && entry.seq() < seq) {
            residents.remove(entry);
          }
          if (flight == null || !flight.isEndedBy(seq)) {
            return flight;
          }
          overtake(flight);
          return null;
        });
    wakeIfDetached(before);
  }

  /** A refresh altered the key's value. Nothing was invalidated, so readers need not wait. */
  public void refreshed(K key, long seq) {
    changes.add(key);
    Flight<K, V> flight = flights.get(key);
    if (flight != null) {
      flight.markRefreshed();
    }
    Entry<V> entry = residents.get(key);
    if (entry != null && entry.seq() < seq) {
      entry.supersede(freshness);
    }
  }

  private void evictBytes(long wanted) {
    long target = bytes.bytes() - wanted;
    residents.startRankings();
    List<Entry<V>> coldest;
    do {
      rankBacklog();
      coldest = residents.coldest(EVICTED_AT_A_TIME);
      for (Entry<V> victim : coldest) {
        if (bytes.bytes() <= target) {
          return;
        }
        underLock(
            residents.keyOf(victim),
            () -> {
              if (residents.remove(victim)) {
                residents.countEviction();
              }
            });
      }
    } while (coldest.size() == EVICTED_AT_A_TIME || residents.hasBacklog());
  }

  /**
   * Hands Caffeine a slice of the entries that it does not have yet, if there are any. The caller
   * must hold no key's lock.
   */
  private void rankBacklog() {
    if (residents.hasBacklog()) {
      residents.takeBacklog().forEach(this::rank);
    }
  }

  /** Removes every entry, for good. */
  public void close() {
    table.copy().forEach(this::discard);
    bytes.close();
  }

  /** Removes this entry, if it is still its key's. */
  public void discard(Entry<V> entry) {
    underLock(residents.keyOf(entry), () -> residents.remove(entry));
  }

  /** Keeps the key's entry from eviction until as many calls of {@link #unpin}. */
  public void pin(K key) {
    pins.merge(key, 1, Integer::sum);
    rank(key);
  }

  public boolean isPinned(K key) {
    return pins.containsKey(key);
  }

  public void unpin(K key) {
    pins.computeIfPresent(key, (same, count) -> count == 1 ? null : count - 1);
    rank(key);
  }

  private void rank(K key) {
    underLock(key, () -> residents.rank(key));
  }

  public long size() {
    return table.size();
  }

  /** It may skip or repeat a few. */
  public Iterator<Entry<V>> entries() {
    return table.iterator();
  }

  public Collection<Flight<K, V>> flights() {
    return flights.values();
  }

  private void underLock(K key, Runnable action) {
    flights.compute(
        key,
        (k, flight) -> {
          action.run();
          return flight;
        });
  }

  private static void overtake(Flight<?, ?> flight) {
    flight.detach();
    flight.overtaken();
  }

  /**
   * A detached flight may be waiting for a lease that has gone with the entry. Waking it can run
   * its next step, so that happens outside the lock.
   */
  private static void wakeIfDetached(@Nullable Flight<?, ?> flight) {
    if (flight != null && flight.isDetached()) {
      flight.wake();
    }
  }
}
