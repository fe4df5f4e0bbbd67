package io.l1l2.cache;

import io.l1l2.cache.Counters.Event;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import io.micrometer.core.instrument.search.Search;
import java.util.concurrent.atomic.LongAdder;

/** Publishes one cache's counts and state as meters. */
final class CacheMeters {
  private CacheMeters() {}

  /** Registers the meters that read the cache's counts and state when they are scraped. */
  static void publish(CacheCore<?, ?> cache) {
    Counters counters = cache.counters;
    MeterRegistry registry = cache.node.settings.meters();
    Tags tags = counters.tags;
    for (Event event : Event.values()) {
      if (!event.meter.isEmpty()) {
        FunctionCounter.builder(event.meter, counters.of(event), LongAdder::sum)
            .tags(event.tag.isEmpty() ? tags : tags.and(event.tag, event.tagValue))
            .register(registry);
      }
    }
    FunctionCounter.builder("l1l2.hits", counters.l1Hits, HitCounter::sum)
        .tags(tags)
        .tag("level", "l1")
        .register(registry);
    registry.gauge("l1l2.loads.running", tags, cache, c -> c.source.guard.bulkhead.running());
    registry.gauge("l1l2.loads.waiting", tags, cache, c -> c.source.guard.bulkhead.waiting());
    registry.gauge("l1l2.source.circuit.open", tags, cache, c -> c.source.guard.isOpen() ? 1 : 0);
    registry.gauge("l1l2.keys.hot", tags, cache, c -> c.hotKeys.hot().size());
    registry.gauge("l1l2.keys.watched", tags, cache, c -> c.watches.size());
    new CacheMeterBinder<Counters>(counters, cache.spec.name(), tags) {
      @Override
      protected Long size() {
        return cache.local.size();
      }

      @Override
      protected long hitCount() {
        return counters.l1Hits.sum() + counters.sum(Event.L2_HIT);
      }

      @Override
      protected Long missCount() {
        return counters.sum(Event.MISS);
      }

      @Override
      protected Long evictionCount() {
        return counters.sum(Event.EVICTION);
      }

      @Override
      protected long putCount() {
        return counters.sum(Event.PUT) + counters.sum(Event.LOAD);
      }

      @Override
      protected void bindImplementationSpecificMetrics(MeterRegistry unused) {}
    }.bindTo(registry);
  }

  /** Removes the meters, so that a cache of the same name can publish its own. */
  static void unpublish(CacheCore<?, ?> cache) {
    MeterRegistry registry = cache.node.settings.meters();
    Search.in(registry)
        .name(name -> name.startsWith("l1l2.") || name.startsWith("cache."))
        .tags(cache.counters.tags)
        .meters()
        .forEach(registry::remove);
  }
}
