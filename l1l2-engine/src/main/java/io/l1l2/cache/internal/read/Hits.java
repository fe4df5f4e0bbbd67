package io.l1l2.cache.internal.read;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l1.Renewal;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Entry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks in L1 for one view of a cache, which may limit the age of what it accepts. */
public final class Hits<K, V> {
  private final LocalTier<K, V> local;
  private final Demand demand;
  private final NodeClock clock;
  private final Counters counters;
  private final InputReads<K, V> inputs;

  /** Whether a hit needs no look at its age, neither to refuse it nor to count it as stale. */
  private final boolean takesAnyHit;

  public Hits(
      CachePolicy policy,
      Demand demand,
      LocalTier<K, V> local,
      NodeClock clock,
      Counters counters,
      InputReads<K, V> inputs) {
    this.inputs = inputs;
    this.local = local;
    this.demand = demand;
    this.clock = clock;
    this.counters = counters;
    takesAnyHit = demand instanceof Demand.AnyAge && policy.staleWhileRevalidate().isZero();
  }

  /**
   * L1 itself if it can answer for this view outside a loader, which saves the hottest path one
   * step.
   */
  public @Nullable LocalTier<K, V> direct() {
    return takesAnyHit ? local : null;
  }

  public @Nullable Entry<V> hit(K key, Renewal<K, V> renewal) {
    Recording recording = Recording.current();
    if (recording != null) {
      return hitFor(recording, key, renewal);
    }
    return takesAnyHit ? local.hit(key, renewal) : hitAt(key, clock.now(), renewal);
  }

  /**
   * Puts the keys into the map in order, with their values. A key that L1 cannot answer holds its
   * place with null, and is returned.
   */
  public List<K> hitAll(
      Collection<? extends K> keys, Map<K, @Nullable V> values, Renewal<K, V> renewal) {
    long now = clock.now();
    Recording recording = Recording.current();
    List<K> missing = new ArrayList<>(0);
    for (K key : keys) {
      Entry<V> entry =
          recording == null ? hitAt(key, now, renewal) : hitFor(recording, key, renewal);
      if (entry == null) {
        int before = values.size();
        values.putIfAbsent(key, null);
        if (values.size() > before) {
          missing.add(key);
        }
      } else if (!entry.isAbsent()) {
        values.put(key, entry.read());
      }
    }
    return missing;
  }

  private @Nullable Entry<V> hitFor(Recording recording, K key, Renewal<K, V> renewal) {
    return inputs.hit(recording, key, () -> hitAt(key, clock.now(), renewal));
  }

  private @Nullable Entry<V> hitAt(K key, long now, Renewal<K, V> renewal) {
    Entry<V> entry = local.usable(key, now, renewal);
    if (entry == null || (!takesAnyHit && !isYoungEnough(entry, now))) {
      return null;
    }
    local.touch(key, entry, renewal);
    return entry;
  }

  private boolean isYoungEnough(Entry<V> entry, long now) {
    boolean accepted = demand.accepts(entry, now);
    if (accepted && now - entry.expiresAt() >= 0) {
      counters.count(Counters.Event.STALE_READ);
    }
    return accepted;
  }
}
