package io.l1l2.cache.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.metrics.Counters;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the loads of keys that change faster than they load. A delayed flight has read nothing
 * yet, so changes do not detach it, and everybody who asks meanwhile shares its one load.
 */
public final class ReloadPacer<K> {
  private static final int OVERTAKEN_IN_A_ROW = 3;
  private static final int MAX_KEYS = 1024;

  private final class Pace {
    int overtaken;
    long nextLoadAt = clock.real();
  }

  private final long interval;
  private final Counters counters;
  private final NodeClock clock;

  /** Null until a load is overtaken, which most caches never see. */
  private volatile @Nullable Cache<K, Pace> paces;

  public ReloadPacer(CachePolicy policy, Counters counters, NodeClock clock) {
    this.clock = clock;
    this.counters = counters;
    interval = policy.reloadInterval().toNanos();
  }

  private synchronized Cache<K, Pace> openPaces() {
    Cache<K, Pace> open = paces;
    if (open == null) {
      open =
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .maximumSize(MAX_KEYS)
              .expireAfterAccess(Duration.ofNanos(2 * interval).plusSeconds(1))
              .build();
      paces = open;
    }
    return open;
  }

  /** Tells whether that has now happened so often in a row that the key is paced. */
  @CanIgnoreReturnValue
  boolean overtaken(K key) {
    Pace pace = openPaces().get(key, k -> new Pace());
    synchronized (pace) {
      pace.overtaken = Math.min(pace.overtaken + 1, OVERTAKEN_IN_A_ROW);
      return pace.overtaken == OVERTAKEN_IN_A_ROW;
    }
  }

  /** A value of the key was installed, whichever node loaded it. */
  void caughtUp(K key) {
    Cache<K, Pace> open = paces;
    if (open != null && open.estimatedSize() > 0) {
      open.invalidate(key);
    }
  }

  /** How many nanoseconds the key's next flight must wait before it begins. */
  long reserve(K key) {
    Cache<K, Pace> open = paces;
    Pace pace = open == null || open.estimatedSize() == 0 ? null : open.getIfPresent(key);
    if (pace == null) {
      return 0;
    }
    synchronized (pace) {
      if (pace.overtaken < OVERTAKEN_IN_A_ROW) {
        return 0;
      }
      long now = clock.real();
      long delay = Math.max(0, Math.min(pace.nextLoadAt - now, interval));
      pace.nextLoadAt = now + delay + interval;
      if (delay > 0) {
        counters.count(Counters.Event.PACED_RELOAD);
      }
      return delay;
    }
  }
}
