package io.l1l2.cache.internal.node;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.Watch;
import io.l1l2.cache.internal.fleet.Holding;
import io.l1l2.cache.internal.fleet.LocalCaches;
import io.l1l2.cache.internal.l2.InputChecks;
import io.l1l2.cache.internal.model.Input;
import io.l1l2.cache.internal.names.Subjects;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's caches, by their name as it stands in subjects. */
final class OpenCaches implements LocalCaches {
  /** A cache's parts, and what its user holds. */
  private record Open(CacheCore<?, ?> core, TieredCache<?, ?> view) {}

  private final Map<String, Open> byName = new ConcurrentHashMap<>();

  @Nullable CacheCore<?, ?> get(String escapedName) {
    Open open = byName.get(escapedName);
    return open == null ? null : open.core();
  }

  void add(CacheCore<?, ?> core, TieredCache<?, ?> view) {
    byName.put(core.addresses.escapedName(), new Open(core, view));
  }

  void removeAndClose(String escapedName) {
    Open open = byName.remove(escapedName);
    if (open != null) {
      open.core().close();
    }
  }

  /** See {@link InputChecks.Local}. */
  OptionalLong currentAt(Input input) {
    CacheCore<?, ?> cache = get(Subjects.cacheOf(input.address().subject()));
    return cache == null ? OptionalLong.empty() : cache.inputs.currentAt(input);
  }

  @Override
  public Map<Watch<?>, BooleanSupplier> catchUpHandles(Predicate<String> changed) {
    Map<Watch<?>, BooleanSupplier> lagging = new HashMap<>();
    forEach(cache -> lagging.putAll(cache.handles.catchUpWith(changed)));
    return lagging;
  }

  @Override
  public Holding holding(String subject) {
    CacheCore<?, ?> cache =
        Subjects.kind(subject) == Subjects.ENTRY ? get(Subjects.cacheOf(subject)) : null;
    return cache == null ? Holding.none(Holding.State.UNDEFINED, false) : cache.holding(subject);
  }

  void forEach(Consumer<CacheCore<?, ?>> action) {
    byName.values().forEach(open -> action.accept(open.core()));
  }

  /** What users hold, by the names that they gave. */
  SortedMap<String, TieredCache<?, ?>> views() {
    SortedMap<String, TieredCache<?, ?>> views = new TreeMap<>();
    byName.values().forEach(open -> views.put(open.view().name(), open.view()));
    return Collections.unmodifiableSortedMap(views);
  }
}
