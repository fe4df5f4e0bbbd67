package io.l1l2.cache.internal.metrics;

import io.l1l2.cache.internal.concurrent.HitCounter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import io.micrometer.core.instrument.noop.NoopMeter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Publishes one cache's counts and state as meters. */
public final class CacheMeters {
  private final String cache;
  private final Counters counters;
  private final MeterRegistry registry;
  private final Tags tags;
  private final Telemetry telemetry;
  private final StandardMeters standard;
  private final List<Meter> published = new ArrayList<>();

  public CacheMeters(String cache, Counters counters, NodeCounters node, Telemetry telemetry) {
    this.telemetry = telemetry;
    this.cache = cache;
    this.counters = counters;
    registry = node.registry;
    standard = node.standard;
    tags = counters.tags;
  }

  /** Registers a gauge. As usual with Micrometer, it holds its part weakly. */
  public <T> void gauge(String name, T part, ToDoubleFunction<T> reading) {
    telemetry.run(() -> keep(Gauge.builder(name, part, reading).tags(tags).register(registry)));
  }

  /** Registers the meters that read the cache's counts when they are scraped. */
  public void publish(LongSupplier localSize) {
    telemetry.run(() -> register(localSize));
  }

  private void register(LongSupplier localSize) {
    keep(counters.loadTimes);
    keep(counters.payloadSizes);
    for (Counters.Event event : Counters.Event.values()) {
      keep(
          FunctionCounter.builder(event.meter, counters.of(event), LongAdder::sum)
              .tags(event.tag.isEmpty() ? tags : tags.and(event.tag, event.tagValue))
              .register(registry));
    }
    keep(
        FunctionCounter.builder("l1l2.hits", counters.l1Hits, HitCounter::sum)
            .tags(tags)
            .tag("level", "l1")
            .register(registry));
    Gauge size =
        Gauge.builder("l1l2.local.size", localSize::getAsLong).tags(tags).register(registry);
    keep(size);
    registerStandard(StandardTags.of(standard, counters.namespace, cache, size.getId()), localSize);
  }

  private void registerStandard(StandardTags chosen, LongSupplier localSize) {
    new CacheMeterBinder<Counters>(counters, chosen.cache(), chosen.others()) {
      @Override
      protected Long size() {
        return localSize.getAsLong();
      }

      @Override
      protected long hitCount() {
        return counters.l1Hits.sum() + counters.sum(Counters.Event.L2_HIT);
      }

      @Override
      protected Long missCount() {
        return counters.sum(Counters.Event.MISS);
      }

      @Override
      protected Long evictionCount() {
        return counters.sum(Counters.Event.EVICTION);
      }

      @Override
      protected long putCount() {
        return counters.sum(Counters.Event.PUT) + counters.sum(Counters.Event.LOAD);
      }

      @Override
      protected void bindImplementationSpecificMetrics(MeterRegistry unused) {}
    }.bindTo(registry);
    published.addAll(standard.of(chosen.cache()));
  }

  /** Removes the meters, so that a cache of the same name can publish its own. */
  public void unpublish() {
    telemetry.run(() -> published.forEach(registry::remove));
  }

  /** Notes a meter to remove, unless a filter has refused it or merged it with other caches'. */
  private void keep(@Nullable Meter meter) {
    if (meter != null
        && !(meter instanceof NoopMeter)
        && meter.getId().getTags().containsAll(tags.stream().toList())) {
      published.add(meter);
    }
  }
}
