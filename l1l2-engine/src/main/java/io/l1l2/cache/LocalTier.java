package io.l1l2.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One cache's L1: its entries, and the flights that may become entries. Installing an entry and
 * applying a change both happen under the key's lock in the flight map, so a change either finds
 * the flight and detaches it, or finds the entry and removes it. No user code but the key's {@code
 * hashCode} and {@code equals} runs under that lock.
 */
final class LocalTier<K, V> {

  /** What the tier tells the rest of the cache. These calls must not block. */
  interface Observer<K, V> {
    /** A read found the entry due for a background fetch. */
    void due(K key, Entry<V> entry);

    /** A hit was picked at random. */
    void sampled(K key, Entry<V> entry);

    /** A change came before the key's load had ended. */
    void overtaken(K key);

    boolean isPinned(K key);
  }

  private final ConcurrentHashMap<K, Flight<K, V>> flights = new ConcurrentHashMap<>();
  private final Residents<K, V> residents;
  private final Shortcuts<V> shortcuts;
  private final Freshness freshness;
  private final Doubts doubts;
  private final LongSupplier clock;
  private final Observer<K, V> observer;
  private final HitCounter hits;

  LocalTier(
      CachePolicy policy,
      Node node,
      Freshness freshness,
      Counters counters,
      Observer<K, V> observer) {
    this.freshness = freshness;
    this.observer = observer;
    doubts = node.doubts;
    clock = node.clock;
    hits = counters.l1Hits;
    residents = new Residents<>(policy, observer::isPinned, counters.of(Counters.Event.EVICTION));
    shortcuts = residents.shortcuts;
  }

  /** The hit path: a lookup, a clock read and a comparison, then the bookkeeping. */
  @Nullable Entry<V> hit(K key) {
    // The clock read waits for every load before it. Splitting the lookup around it is fastest.
    Entry<V> candidate = shortcuts.get(key.hashCode());
    long now = clock.getAsLong();
    Entry<V> entry = serves(candidate, key, now) ? candidate : find(key, now);
    if (entry != null) {
      touch(key, entry);
    }
    return entry;
  }

  /** The key's entry, if it may be served at this time. */
  @Nullable Entry<V> usable(K key, long now) {
    Entry<V> candidate = shortcuts.get(key.hashCode());
    return serves(candidate, key, now) ? candidate : find(key, now);
  }

  private boolean serves(@Nullable Entry<V> entry, K key, long now) {
    return entry != null && entry.isCurrent(now, doubts.stamp()) && key.equals(entry.key);
  }

  private @Nullable Entry<V> find(K key, long now) {
    Entry<V> entry = residents.get(key);
    return entry == null || entry.isCurrent(now, doubts.stamp()) ? entry : renew(key, entry, now);
  }

  /** Counts a hit, and lets eviction and hot-key detection know of it. */
  void touch(K key, Entry<V> entry) {
    if (hits.count()) {
      residents.recordRead(key, entry);
      shortcuts.offer(entry);
      observer.sampled(key, entry);
    } else if (residents.wantsEveryRead()) {
      residents.recordRead(key, entry);
    }
  }

  /** The key's entry, even if it has expired or is suspect. */
  @Nullable Entry<V> peek(K key) {
    return residents.get(key);
  }

  private @Nullable Entry<V> renew(K key, Entry<V> entry, long now) {
    Entry.State state = entry.renew(freshness, now);
    if (state == Entry.State.DUE) {
      observer.due(key, entry);
    }
    return state == Entry.State.UNUSABLE ? null : entry;
  }

  @Nullable Flight<K, V> flight(K key) {
    return flights.get(key);
  }

  /** Registers the flight, or returns the one that already has the key and is worth waiting for. */
  Flight<K, V> claim(Flight<K, V> flight) {
    return flights.compute(
        flight.key,
        (key, other) -> {
          if (other == null) {
            return flight;
          }
          Basis basis = other.basis;
          if (other.passive
              || (flight.loads && !other.loads)
              || (basis != null && freshness.isSuspect(basis))) {
            detach(other);
            return flight;
          }
          return other;
        });
  }

  /** Registers the flight whatever else has the key. */
  void displace(Flight<K, V> flight) {
    Flight<K, V> other = flights.put(flight.key, flight);
    if (other != null) {
      other.detached = true;
      other.wake();
    }
  }

  /** Ends a flight, and installs its entry unless it was detached. Tells whether it did. */
  @CanIgnoreReturnValue
  boolean land(Flight<K, V> flight, @Nullable Entry<V> entry) {
    boolean[] installed = {false};
    flights.computeIfPresent(
        flight.key,
        (key, current) -> {
          if (current != flight) {
            return current;
          }
          Entry<V> older = residents.get(key);
          if (entry != null && entry.lifetime.nanos() == 0) {
            // A value that may not be cached still ends the one before it.
            if (older != null) {
              residents.remove(key, older);
            }
          } else if (entry != null
              && flight.changedAt <= entry.basis().seq()
              && !freshness.isSuspect(entry.basis())) {
            residents.put(key, entry);
            installed[0] = true;
          }
          return null;
        });
    return installed[0];
  }

  /** Forgets whatever is known of the key from before the change with this sequence number. */
  void changed(K key, long seq) {
    Flight<K, V> before = flights.get(key);
    flights.compute(
        key,
        (k, flight) -> {
          Entry<V> entry = residents.get(key);
          if (entry != null && entry.basis().seq() < seq) {
            residents.remove(key, entry);
          }
          if (flight != null && flight.writes) {
            flight.changedAt = Math.max(flight.changedAt, seq);
            return flight;
          }
          Basis basis = flight == null ? null : flight.basis;
          if (flight == null || basis == null || basis.seq() >= seq) {
            return flight;
          }
          detach(flight);
          return null;
        });
    if (before != null && before.detached) {
      before.wake(); // The lease that it may be waiting for has gone with the entry.
    }
  }

  /** A refresh altered the key's value. Nothing was invalidated, so readers need not wait. */
  void refreshed(K key, long seq) {
    Entry<V> entry = residents.get(key);
    if (entry != null && entry.basis().seq() < seq) {
      entry.supersede(freshness);
    }
  }

  /** Removes this entry, if it is still the key's. */
  void discard(K key, Entry<V> entry) {
    underLock(key, () -> residents.remove(key, entry));
  }

  /** Weighs the key's entry again after it was pinned or unpinned. */
  void repin(K key) {
    underLock(
        key,
        () -> {
          Entry<V> entry = residents.get(key);
          if (entry != null) {
            residents.put(key, entry);
          }
        });
  }

  void fitShortcuts() {
    residents.fitShortcuts();
  }

  long size() {
    return residents.size();
  }

  Iterator<Map.Entry<K, Entry<V>>> entries() {
    return residents.iterator();
  }

  Collection<Flight<K, V>> flights() {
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

  private void detach(Flight<K, V> flight) {
    flight.detached = true;
    if (flight.loading) {
      observer.overtaken(flight.key);
    }
  }
}
