package io.l1l2.cache.internal.node;

import io.l1l2.bus.BusListener;
import io.l1l2.cache.internal.background.Reactions;
import io.l1l2.cache.internal.metrics.NodeCounters;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.RecentChanges;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.write.RecentWriters;
import java.util.function.Consumer;

/** Hands each change that the bus reports to the cache, tag or shard that it concerns. */
final class ChangeRouter implements BusListener {
  private final OpenCaches caches;
  private final Doubts doubts;
  private final RecentChanges recent;
  private final NodeCounters counters;
  private final RecentWriters writers;

  ChangeRouter(
      OpenCaches caches,
      Doubts doubts,
      RecentChanges recent,
      NodeCounters counters,
      RecentWriters writers) {
    this.writers = writers;
    this.caches = caches;
    this.doubts = doubts;
    this.recent = recent;
    this.counters = counters;
  }

  @Override
  public void changed(String subject, long seq) {
    if (Subjects.kind(subject) != Subjects.REFRESHED) {
      writers.changed(subject);
    }
    forget(subject, seq);
  }

  /** Makes this node forget what it knew of a subject before this point of the log. */
  void forget(String subject, long seq) {
    recent.changed(subject);
    switch (Subjects.kind(subject)) {
      case Subjects.ENTRY, Subjects.REFRESHED ->
          inCacheOf(subject, cache -> cache.entryChanged(subject, seq));
      case Subjects.CACHE -> inCacheOf(subject, Reactions::forgetAll);
      case Subjects.TAG -> doubtTag(subject);
      default -> foreignData(1);
    }
    doubts.doubtDerived(Subjects.changedBy(subject));
  }

  @Override
  public void notified(String subject) {
    inCacheOfEntry(subject, cache -> cache.leaseEnded(subject));
  }

  @Override
  public void offered(String subject, byte[] value) {
    inCacheOfEntry(subject, cache -> cache.offered(subject, value));
  }

  @Override
  public void continuityLost(int shard) {
    writers.gapIn(shard);
    doubtShard(shard);
    counters.continuityLosses.increment();
  }

  /** Stops trusting everything that was read from a shard so far. */
  void doubtShard(int shard) {
    recent.continuityLost(shard);
    doubts.doubtShard(shard);
    caches.forEach(cache -> cache.listeners.everythingChanged());
  }

  private void doubtTag(String subject) {
    doubts.doubtTag(subject);
    caches.forEach(
        cache -> {
          if (cache.spec.policy().hasTags()) {
            cache.listeners.everythingChanged();
          }
        });
  }

  @Override
  public void hintRepaired() {
    counters.hintsRepaired.increment();
  }

  @Override
  public void foreignData(long count) {
    counters.foreignData.add(count);
  }

  @Override
  public void roundTrip(String script, long nanos, boolean succeeded) {
    counters.roundTrip(script, nanos, succeeded);
  }

  private void inCacheOfEntry(String subject, Consumer<Reactions<?, ?>> reaction) {
    if (Subjects.kind(subject) == Subjects.ENTRY) {
      inCacheOf(subject, reaction);
    } else {
      foreignData(1);
    }
  }

  private void inCacheOf(String subject, Consumer<Reactions<?, ?>> reaction) {
    CacheCore<?, ?> cache = caches.get(Subjects.cacheOf(subject));
    if (cache != null) {
      reaction.accept(cache.reactions);
    }
  }
}
