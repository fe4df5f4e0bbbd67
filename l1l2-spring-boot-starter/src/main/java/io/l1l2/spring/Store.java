package io.l1l2.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One engine cache as Spring's side uses it, with no thought of transactions. Its methods take
 * engine keys.
 */
final class Store {
  private static final Logger log = LoggerFactory.getLogger(Store.class);
  private static final Object EVERY_KEY = new Object();
  private static final CompletableFuture<?> DONE = completedFuture(null);

  /** How many keys {@link Keys} remembers, which is room for several times the default L1. */
  private static final int REMEMBERED_KEYS = 50_000;

  final TieredCache<Object, Object> engine;
  final Keys keys;
  final ValueCodec values;
  final Executor executor;

  /**
   * Open transactions that have used this cache, plus background writes. While there are none, a
   * read goes straight to the engine.
   */
  final AtomicInteger unsettled = new AtomicInteger();

  private final TieredCaches node;
  final boolean allowsNull;

  /** The last background write of each key, or of {@link #EVERY_KEY}. */
  private final Map<Object, CompletableFuture<?>> writing = new ConcurrentHashMap<>();

  Store(
      TieredCaches node,
      String name,
      CacheDefinition<Object, Object> definition,
      ValueCodec values,
      boolean allowsNull,
      Executor executor) {
    this.node = node;
    this.values = values;
    this.allowsNull = allowsNull;
    this.executor = executor;
    keys = new Keys(name, REMEMBERED_KEYS);
    engine = definition.codec(values).keyCodec(keys).tags(key -> Keys.tags(name, key)).build();
  }

  /** Refuses null, as Spring's Redis cache does, if the settings forbid it. */
  @Nullable Object checked(@Nullable Object value) {
    if (value == null && !allowsNull) {
      throw new IllegalArgumentException(
          ("Cache '%s' does not allow 'null' values: add unless = \"#result == null\", or set"
                  + " spring.cache.redis.cache-null-values")
              .formatted(engine.name()));
    }
    return value;
  }

  void put(Object key, @Nullable Object value, boolean withLookAlikes) {
    List<Target> others = withLookAlikes ? keys.lookAlikes(key) : List.of();
    if (!others.isEmpty()) {
      node.invalidate(others);
    }
    engine.put(key, value);
  }

  /** Invalidates a key with its look-alikes, or for null the whole cache. */
  void evict(@Nullable Object key) {
    node.invalidate(targets(key));
  }

  void invalidate(Collection<Target> targets) {
    node.invalidate(targets);
  }

  List<Target> targets(@Nullable Object key) {
    return key == null
        ? List.of(new Target.Cache(engine.name()))
        : Stream.concat(Stream.of(engine.target(key)), keys.lookAlikes(key).stream()).toList();
  }

  List<Target> targetsOfText(String text) {
    return targets(keys.decode(text));
  }

  /** Writes a key, or for null all keys, off the caller's thread and after its earlier writes. */
  synchronized void inBackground(@Nullable Object key, Runnable write) {
    // A write also covers the key's look-alikes, so their reads and writes wait for it too.
    List<Object> slots =
        targets(key).stream()
            .map(target -> target instanceof Target.Key one ? keys.decode(one.key()) : EVERY_KEY)
            .toList();
    unsettled.incrementAndGet();
    var done = new CompletableFuture<Void>();
    CompletableFuture<?> earlier =
        CompletableFuture.allOf(
            slots.stream()
                .map(slot -> written(slot.equals(EVERY_KEY) ? null : slot))
                .toArray(CompletableFuture[]::new));
    slots.forEach(slot -> writing.put(slot, done));
    var unused =
        earlier
            .thenRunAsync(write, executor)
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    log.error("Cache '{}' could not write a key", engine.name(), failure);
                  }
                  slots.forEach(slot -> writing.remove(slot, done));
                  unsettled.decrementAndGet();
                  done.complete(null);
                });
  }

  /** Completes after the background writes that concern the key, or for null any key. */
  CompletableFuture<?> written(@Nullable Object key) {
    if (writing.isEmpty()) {
      return DONE;
    }
    return key == null
        ? CompletableFuture.allOf(writing.values().toArray(CompletableFuture[]::new))
        : CompletableFuture.allOf(
            writing.getOrDefault(key, DONE), writing.getOrDefault(EVERY_KEY, DONE));
  }
}
