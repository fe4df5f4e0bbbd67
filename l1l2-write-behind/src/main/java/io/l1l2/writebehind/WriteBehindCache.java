package io.l1l2.writebehind;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.cache.BulkLoader;
import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.internal.node.EngineAccess;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cache whose writes are queued in Redis and flushed to the source later, by any node, at least
 * once and in order per key. Each node keeps its own writes until they are flushed, and queues them
 * again if Redis loses them. It suits counters and projections, not data that must survive the loss
 * of both. Close it before its node.
 *
 * <pre>{@code
 * WriteBehindCache<String, Long> lastSeen = WriteBehindCache
 *     .builder(caches.define("last-seen", String.class, Long.class))
 *     .build(repository::find, repository::saveAll);
 * lastSeen.write("acme", now);
 * }</pre>
 *
 * <p>The plain cache behind it is listed in {@code TieredCaches.caches()}. To clear or invalidate
 * that is safe, but its {@code put} and a per-call loader do not see the queue.
 */
public final class WriteBehindCache<K, V> implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(WriteBehindCache.class);

  private final CompletableFuture<PendingReads<K, V>> opened = new CompletableFuture<>();
  private final TieredCache<K, V> cache;
  private final RedisQueue<K, V> queue;
  private final QueueMetrics metrics;
  private final Intake<K, V> intake;
  private final Worker<K, V> worker;
  private final Keeper keeper;
  private final QueueThreads threads = new QueueThreads();
  private final Duration drainTimeout;
  private final AtomicBoolean closed = new AtomicBoolean();

  WriteBehindCache(
      CacheDefinition<K, V> definition,
      QueuePolicy policy,
      BulkLoader<K, V> loader,
      BatchWriter<K, V> writer) {
    cache = definition.bulkLoader(keys -> pendingOrLoaded(keys, loader)).build();
    var engine = new EngineAccess<>(cache);
    if (!engine.hasRedis()) {
      engine.withdraw();
      throw new IllegalStateException("Write-behind queues in Redis, so it cannot be localOnly()");
    }
    queue = new RedisQueue<>(cache.name(), engine);
    var durability = new Durability(queue, policy);
    String complaint = durability.check();
    complaint = complaint != null ? complaint : new ReplicaWait(queue, policy).check();
    if (complaint != null) {
      var refused = new IllegalStateException(complaint);
      opened.completeExceptionally(refused);
      engine.withdraw();
      throw refused;
    }
    metrics = new QueueMetrics(cache.name(), engine);
    keeper = new Keeper(queue, policy, metrics);
    opened.complete(new PendingReads<>(queue, keeper));
    intake =
        new Intake<>(
            queue, policy, keeper, durability, new KeyCheck(queue, threads.blank), metrics);
    worker = new Worker<>(queue, policy, writer, cache, keeper, metrics, threads.pool);
    drainTimeout = policy.drainTimeout();
    keeper.tend();
    threads.repeat("Checking on accepted writes", Keeper.PERIOD, keeper::tend);
    threads.repeat("Checking Redis's durability", Durability.PERIOD, durability::watch);
    threads.pool.execute(worker::work);
  }

  /** Starts from a cache's definition, whose settings apply to reads. */
  public static <K, V> WriteBehindBuilder<K, V> builder(CacheDefinition<K, V> definition) {
    return new WriteBehindBuilder<>(definition);
  }

  /**
   * Returns the key's pending value if it has one, else the source's; null if it is absent.
   *
   * @throws IllegalStateException past L1, if Redis is down or this node's classes cannot read the
   *     pending write: the source's value might be an older one
   */
  public @Nullable V get(K key) {
    return cache.get(key);
  }

  /** Like {@link #get} for many keys, leaving out the absent ones. */
  public Map<K, V> getAll(Collection<? extends K> keys) {
    return cache.getAll(keys);
  }

  /**
   * Queues a write; null deletes. Once this returns, the write is accepted, and reads return it
   * with the promises of an acknowledged invalidation.
   *
   * @throws WriteRejectedException if it is not accepted
   * @throws IllegalArgumentException if the key's codec needs the caller's thread to rebuild it
   */
  public void write(K key, @Nullable V value) {
    writeAll(Collections.<K, @Nullable V>singletonMap(key, value));
  }

  /**
   * Queues writes in bulk, each by itself.
   *
   * @throws WriteRejectedException if any is not accepted; others may have been
   */
  public void writeAll(Map<? extends K, ? extends @Nullable V> values) {
    if (closed.get() || queue.engine.isClosed()) {
      throw new IllegalStateException("Cache '" + cache.name() + "' is closed");
    }
    intake.accept(values);
  }

  /** Drops the cached copy after the source was changed directly. A pending write still wins. */
  @CanIgnoreReturnValue
  public Invalidation invalidate(K key) {
    return cache.invalidate(key);
  }

  /**
   * Waits until the source has every write that any node accepted before this call.
   *
   * @return false if the time ran out, or there are dead letters. One of those stands for any
   *     writes that Redis lost and no node brought back.
   */
  public boolean flush(Duration timeout) throws InterruptedException {
    return worker.flush(timeout);
  }

  /**
   * Lists up to this many dead letters.
   *
   * @throws IllegalStateException if Redis is down
   */
  public List<DeadLetter<K, V>> deadLetters(int limit) {
    return queue.deadLetters(limit);
  }

  /** Queues a dead letter again. False if it is none any more, as after a later write. */
  public boolean replay(DeadLetter<K, V> letter) {
    return queue.resolve("replay", letter);
  }

  /** Gives a dead letter up, so reads return the source's value. False if it is none any more. */
  public boolean discard(DeadLetter<K, V> letter) {
    boolean discarded = queue.resolve("discard", letter);
    if (discarded) {
      keeper.settled(letter.subject(), letter.version());
    }
    return discarded;
  }

  /** A snapshot of the queue and the counters. */
  public WriteBehindStats stats() {
    return metrics.snapshot();
  }

  /** Refuses new writes, flushes for at most the drain timeout, and stops this node's worker. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      boolean interrupted = Thread.interrupted();
      try {
        drain();
      } catch (InterruptedException e) {
        interrupted = true;
      } finally {
        threads.pool.shutdownNow();
        metrics.unpublish();
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  private void drain() throws InterruptedException {
    if (!worker.flush(drainTimeout)) {
      log.warn(
          "Closing cache '{}' with writes that may not be flushed; Redis now has their only copy",
          queue.name);
    }
    threads.pool.shutdownNow();
    threads.pool.awaitTermination(1, TimeUnit.SECONDS);
    keeper.leave();
  }

  /** The queue is asked first: a write leaves it only after the source has it. */
  private Map<K, @Nullable V> pendingOrLoaded(Set<K> keys, BulkLoader<K, V> loader)
      throws Exception {
    Map<K, @Nullable V> values = opened.join().read(keys);
    Set<K> rest = new LinkedHashSet<>(keys);
    rest.removeAll(values.keySet());
    if (!rest.isEmpty()) {
      var loaded = requireNonNull(loader.loadAll(rest), "The bulk loader returned null");
      rest.forEach(key -> values.put(key, loaded.get(key)));
      if (!loaded.keySet().containsAll(rest)) {
        // It may have answered under other objects, such as new arrays, which the cache matches.
        values.keySet().removeIf(key -> rest.contains(key) && values.get(key) == null);
        loaded.forEach(
            (key, value) -> {
              if (!values.containsKey(key)) {
                values.put(key, value);
              }
            });
      }
    }
    return values;
  }
}
