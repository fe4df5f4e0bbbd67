package io.l1l2.cache.internal.read;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.Lookup;
import io.l1l2.cache.Read;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.model.RecentChanges;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns answers into what {@code read} and {@code lookup} return. */
public final class Results<K, V> {
  private final boolean servesStale;
  private final Landing<K, V> landing;
  private final RecentChanges recent;
  private final Counters counters;
  private final NodeClock clock;
  private final Lifecycle lifecycle;

  public Results(
      CacheSpec<K, V> spec,
      Landing<K, V> landing,
      RecentChanges recent,
      Counters counters,
      NodeClock clock,
      Lifecycle lifecycle) {
    servesStale = spec.servesStale();
    this.landing = landing;
    this.recent = recent;
    this.counters = counters;
    this.clock = clock;
    this.lifecycle = lifecycle;
  }

  public Read<V> read(Answer<K, V> answer) {
    Lifetime lifetime = requireNonNull(answer.entry()).lifetime();
    long now = clock.now();
    Duration age = Duration.ofNanos(now - lifetime.bornAt());
    if (answer instanceof Answer.LastKnown<K, V> last) {
      return new Read<>(last.value(), last.level(), age, true);
    }
    if (!(answer instanceof Answer.Found<K, V> found)) {
      return new Read<>(null, Read.Level.L1, age, false);
    }
    boolean stale =
        servesStale && found.level() == Read.Level.L1 && now - lifetime.expiresAt() >= 0;
    return new Read<>(found.value(), found.level(), age, stale);
  }

  public Lookup<V> lookup(Answer<K, V> answer) {
    return answer instanceof Answer.Missed<K, V> missed
        ? new FencedMiss<>(missed, landing, recent, counters, clock, lifecycle)
        : hit(answer.value());
  }

  public Lookup<V> hit(@Nullable V value) {
    return new Hit<>(value);
  }

  /** A lookup that found a value or an absence. */
  private record Hit<V>(@Nullable V value) implements Lookup<V> {
    @Override
    public boolean isHit() {
      return true;
    }

    @Override
    public void fill(@Nullable V loaded) {}

    @Override
    public void fillFromSnapshot(@Nullable V loaded, long snapshotNanos) {}
  }
}
