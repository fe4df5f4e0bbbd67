package io.l1l2.cache.internal.background;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.FallbackWatch;
import io.l1l2.cache.Watch;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cache's open handles, by key. A watched key's entry is pinned in L1. */
public final class OpenHandles<K, V> {
  private final Map<K, List<OpenHandle<K, V>>> byKey = new ConcurrentHashMap<>();
  private final LocalTier<K, V> local;
  private final OpenHandle.Parts<K, V> parts;
  private final NodeThreads threads;

  public OpenHandles(
      LocalTier<K, V> local,
      HandleReads<K, V> reads,
      Doubts doubts,
      NodeThreads threads,
      NodeClock clock) {
    this.local = local;
    this.threads = threads;
    parts = new OpenHandle.Parts<>(local, reads, doubts, clock, this::remove);
  }

  /** How many keys have a handle. */
  public int size() {
    return byKey.size();
  }

  public Watch<V> open(K key) {
    var handle = new Handle<>(key, parts);
    add(handle);
    return handle;
  }

  public FallbackWatch<V> open(K key, V fallback) {
    var handle = new FallbackHandle<>(key, fallback, parts);
    add(handle);
    handle.start();
    return handle;
  }

  private void add(OpenHandle<K, V> handle) {
    byKey.merge(
        handle.key,
        List.of(handle),
        (open, added) -> Stream.concat(open.stream(), added.stream()).toList());
    local.pin(handle.key);
  }

  private void remove(OpenHandle<K, V> handle) {
    byKey.computeIfPresent(
        handle.key,
        (same, open) -> {
          List<OpenHandle<K, V>> rest = open.stream().filter(other -> other != handle).toList();
          return rest.isEmpty() ? null : rest;
        });
    local.unpin(handle.key);
  }

  /** Handles take each entry as it lands, since it may be gone again before they look. */
  void landed(K key, Entry<V> entry, boolean written) {
    List<OpenHandle<K, V>> open = byKey.get(key);
    if (open != null) {
      open.forEach(handle -> handle.landed(entry, written));
    }
  }

  void changed(K key) {
    List<OpenHandle<K, V>> open = byKey.get(key);
    if (open != null) {
      threads.workers.execute(
          () -> {
            open.forEach(OpenHandle::changed);
            open.forEach(OpenHandle::keepCurrent);
          });
    }
  }

  /**
   * For each handle that may still give a value from before these changes, a test for the end of
   * that.
   */
  public Map<Watch<?>, BooleanSupplier> catchUpWith(Predicate<String> changed) {
    Map<Watch<?>, BooleanSupplier> lagging = new HashMap<>();
    for (List<OpenHandle<K, V>> open : byKey.values()) {
      for (OpenHandle<K, V> handle : open) {
        // The other kind never gives an entry that is not current.
        BooleanSupplier caughtUp =
            handle instanceof FallbackHandle<K, V> neverWaits
                ? neverWaits.catchUpWith(changed)
                : null;
        if (caughtUp != null) {
          lagging.put(handle, caughtUp);
        }
      }
    }
    return lagging;
  }

  /**
   * The entry that one of the key's handles gives although L1 no longer has it, if there is one.
   */
  public @Nullable Entry<V> leftOver(K key) {
    Entry<V> resident = local.peek(key);
    for (OpenHandle<K, V> handle : byKey.getOrDefault(key, List.of())) {
      if (handle instanceof FallbackHandle<K, V> neverWaits
          && neverWaits.age().isPresent()
          && handle.entry != resident) {
        return handle.entry;
      }
    }
    return null;
  }

  public void tick() {
    byKey.values().forEach(open -> open.forEach(OpenHandle::keepCurrent));
  }
}
