package io.l1l2.cache.internal.metrics;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.HotKey;
import io.l1l2.cache.internal.concurrent.HitCounter;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds one cache's most read keys from sampled reads, in fixed memory.
 *
 * <p>Samples go to a small set-associative table: a key that is there counts up, and a stranger
 * wears down the weakest count in its set, taking the place at zero. Readers write it without locks
 * or allocation; a lost update is one more sample not taken. A harvest moves the counts into
 * exponentially decaying rates. A cache that nobody has read lately has no table.
 */
public final class HotKeys<K> {
  private static final int REPORTED = 64;
  private static final int TRACKED = 256;
  private static final int SET_BITS = 8;
  private static final int WAYS = 4;
  private static final double DECAY_SECONDS = 5;

  /** Reads a second from which a key is hot, provided it was sampled within the decay time. */
  private static final double HOT_RATE = 100;

  private static final class Tally {
    double samples;
    long sampledAt;
  }

  private static final class Table {
    final Object[] keys = new Object[WAYS << SET_BITS];
    final int[] counts = new int[WAYS << SET_BITS];
  }

  private final Runnable onTracking;
  private final NodeClock clock;
  private volatile @Nullable Table table;
  private Map<K, Tally> tallies = new HashMap<>();
  private long harvestedAt;
  private double observedSeconds;
  private volatile Set<K> hot = Set.of();

  /** {@code onTracking} is told when harvests are needed again. */
  public HotKeys(Runnable onTracking, NodeClock clock) {
    this.onTracking = onTracking;
    this.clock = clock;
    harvestedAt = clock.real();
  }

  /** Whether there is anything to harvest. */
  public boolean isTracking() {
    return table != null;
  }

  private synchronized Table track() {
    Table current = table;
    if (current == null) {
      // As if the harvests of the quiet time had happened, and found nothing.
      long now = clock.real();
      observedSeconds = Math.min(observedSeconds + (now - harvestedAt) / 1e9, DECAY_SECONDS);
      harvestedAt = now;
      current = new Table();
      table = current;
      onTracking.run();
    }
    return current;
  }

  public void sample(K key) {
    Table current = table;
    current = current != null ? current : track();
    Object[] keys = current.keys;
    int[] counts = current.counts;
    int first = ((key.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - SET_BITS)) * WAYS;
    int weakest = first;
    for (int slot = first; slot < first + WAYS; slot++) {
      if (key.equals(keys[slot])) {
        counts[slot]++;
        return;
      }
      if (counts[slot] < counts[weakest]) {
        weakest = slot;
      }
    }
    if (--counts[weakest] <= 0) {
      VarHandle.releaseFence(); // Publishes the key whole.
      keys[weakest] = key;
      counts[weakest] = 1;
    }
  }

  public boolean isHot(K key) {
    return hot.contains(key);
  }

  public Set<K> hot() {
    return hot;
  }

  /** Brings the rates up to date, and returns the hottest keys. */
  @CanIgnoreReturnValue
  public synchronized List<HotKey<K>> harvest() {
    long now = clock.real();
    double elapsed = (now - harvestedAt) / 1e9;
    double decay = Math.exp(-elapsed / DECAY_SECONDS);
    harvestedAt = now;
    observedSeconds = observedSeconds * decay + elapsed;
    tallies.values().forEach(tally -> tally.samples *= decay);
    collect(now);
    List<K> ranked = new ArrayList<>(tallies.keySet());
    ranked.sort(Comparator.comparingDouble(key -> -requireNonNull(tallies.get(key)).samples));
    List<HotKey<K>> hottest = new ArrayList<>();
    Set<K> nowHot = new HashSet<>();
    for (int rank = 0; rank < ranked.size(); rank++) {
      K key = ranked.get(rank);
      Tally tally = requireNonNull(tallies.get(key));
      if (rank >= TRACKED || tally.samples < 0.1) {
        tallies.remove(key);
      } else if (rank < REPORTED) {
        hottest.add(new HotKey<>(key, tally.samples * HitCounter.SAMPLE / observedSeconds));
        // Judged over the whole decay time, so that one lucky sample makes no key hot.
        if (tally.samples * HitCounter.SAMPLE / DECAY_SECONDS >= HOT_RATE
            && (now - tally.sampledAt) / 1e9 < DECAY_SECONDS) {
          nowHot.add(key);
        }
      }
    }
    hot = Set.copyOf(nowHot);
    if (tallies.isEmpty()) {
      table = null;
      tallies = new HashMap<>(); // A map never shrinks.
    }
    return List.copyOf(hottest);
  }

  private void collect(long now) {
    Table current = table;
    for (int slot = 0; current != null && slot < current.keys.length; slot++) {
      @SuppressWarnings("unchecked")
      K key = (K) current.keys[slot];
      int count = current.counts[slot];
      if (key != null && count > 0) {
        current.counts[slot] = 0;
        Tally tally = tallies.computeIfAbsent(key, k -> new Tally());
        tally.samples += count;
        tally.sampledAt = now;
      }
    }
  }
}
