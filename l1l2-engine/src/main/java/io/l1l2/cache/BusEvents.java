package io.l1l2.cache;

import io.l1l2.bus.BusListener;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Hands what the bus reports to a node's caches and doubts, and counts it. */
final class BusEvents implements BusListener {
  private final Map<String, CacheCore<?, ?>> caches;
  private final Doubts doubts;
  private final MeterRegistry registry;
  private final Tags tags;
  private final Map<String, Timer> timers = new ConcurrentHashMap<>();
  private final List<Meter> meters = new ArrayList<>();
  private final LongAdder hintsRepaired = new LongAdder();
  private final LongAdder continuityLosses = new LongAdder();
  private final LongAdder roundTrips = new LongAdder();
  private final LongAdder failures = new LongAdder();
  private final LongAdder foreignData = new LongAdder();

  BusEvents(Map<String, CacheCore<?, ?>> caches, Doubts doubts, NodeSettings settings) {
    this.caches = caches;
    this.doubts = doubts;
    registry = settings.meters();
    tags = Tags.of("namespace", settings.namespace());
  }

  @Override
  public void changed(String subject, long seq) {
    doubts.recent.changed(subject);
    switch (Subjects.kind(subject)) {
      case Subjects.ENTRY, Subjects.REFRESHED -> {
        CacheCore<?, ?> cache = caches.get(Subjects.cacheOf(subject));
        if (cache != null) {
          cache.entryChanged(subject, seq);
        }
      }
      case Subjects.CACHE -> {
        CacheCore<?, ?> cache = caches.get(Subjects.cacheOf(subject));
        if (cache != null) {
          cache.cleared();
        }
      }
      case Subjects.TAG -> doubts.doubtTag(subject);
      default -> foreignData.increment();
    }
  }

  @Override
  public void notified(String subject) {
    if (Subjects.kind(subject) != Subjects.ENTRY) {
      foreignData.increment();
      return;
    }
    CacheCore<?, ?> cache = caches.get(Subjects.cacheOf(subject));
    if (cache != null) {
      cache.leaseEnded(subject);
    }
  }

  @Override
  public void continuityLost(int shard) {
    doubts.doubtShard(shard);
    continuityLosses.increment();
  }

  @Override
  public void hintRepaired() {
    hintsRepaired.increment();
  }

  @Override
  public void foreignData(long count) {
    foreignData.add(count);
  }

  @Override
  public void roundTrip(String script, long nanos, boolean succeeded) {
    (succeeded ? roundTrips : failures).increment();
    if (succeeded) {
      timers
          .computeIfAbsent(
              script,
              name ->
                  Timer.builder("l1l2.redis.duration")
                      .tags(tags)
                      .tag("script", name)
                      .register(registry))
          .record(nanos, TimeUnit.NANOSECONDS);
    }
  }

  NodeStats snapshot(@Nullable RedisLink redis) {
    return new NodeStats(
        redis == null ? 0 : redis.shards(),
        redis == null ? 0 : redis.shardsDown(),
        redis == null ? Duration.ZERO : redis.bus.sinceConfirmed(),
        redis == null ? 0 : redis.replay.size(),
        hintsRepaired.sum(),
        continuityLosses.sum(),
        roundTrips.sum(),
        failures.sum(),
        foreignData.sum());
  }

  void publish(RedisLink redis) {
    counter("l1l2.hints.repaired", hintsRepaired);
    counter("l1l2.continuity.losses", continuityLosses);
    counter("l1l2.redis.failures", failures);
    counter("l1l2.foreign.data", foreignData);
    meters.add(
        Gauge.builder("l1l2.shards.down", redis, RedisLink::shardsDown)
            .tags(tags)
            .register(registry));
    meters.add(
        Gauge.builder("l1l2.invalidations.queued", redis.replay, ReplayQueue::size)
            .tags(tags)
            .register(registry));
    meters.add(
        TimeGauge.builder(
                "l1l2.confirmation.age",
                redis.bus,
                TimeUnit.NANOSECONDS,
                bus -> (double) bus.sinceConfirmed().toNanos())
            .tags(tags)
            .register(registry));
  }

  void unpublish() {
    meters.forEach(registry::remove);
    timers.values().forEach(registry::remove);
  }

  private void counter(String name, LongAdder count) {
    meters.add(FunctionCounter.builder(name, count, LongAdder::sum).tags(tags).register(registry));
  }
}
