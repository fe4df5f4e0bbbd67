package io.l1l2.cache.internal.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A registry's {@code cache.*} meters, whoever made them, by their cache's name. The registry's own
 * search goes through all its meters, which would make defining many caches quadratic.
 */
final class StandardMeters {
  private final MeterRegistry registry;
  private final Map<String, List<Meter>> byCache = new ConcurrentHashMap<>();
  private boolean following;

  /** A registry keeps its listeners for good, so they do nothing once this is set. */
  private volatile boolean closed;

  StandardMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  List<Meter> of(String cache) {
    follow();
    return byCache.getOrDefault(cache, List.of());
  }

  /** Any cache's meter of this name. */
  @Nullable Meter any(String name) {
    follow();
    for (List<Meter> meters : byCache.values()) {
      for (Meter meter : meters) {
        if (meter.getId().getName().equals(name)) {
          return meter;
        }
      }
    }
    return null;
  }

  void close() {
    closed = true;
    byCache.clear();
  }

  private synchronized void follow() {
    if (!following) {
      registry.config().onMeterAdded(this::added).onMeterRemoved(this::removed);
      registry.forEachMeter(this::added);
      following = true;
    }
  }

  private void added(Meter meter) {
    if (!closed && meter.getId().getName().startsWith("cache.")) {
      byCache.merge(
          cacheOf(meter),
          List.of(meter),
          (known, added) -> Stream.concat(without(meter, known), added.stream()).toList());
    }
  }

  private void removed(Meter meter) {
    byCache.computeIfPresent(
        cacheOf(meter),
        (cache, known) -> {
          List<Meter> rest = without(meter, known).toList();
          return rest.isEmpty() ? null : rest;
        });
  }

  private static Stream<Meter> without(Meter meter, List<Meter> meters) {
    return meters.stream().filter(other -> !other.getId().equals(meter.getId()));
  }

  private static String cacheOf(Meter meter) {
    String cache = meter.getId().getTag("cache");
    return cache == null ? "" : cache;
  }
}
