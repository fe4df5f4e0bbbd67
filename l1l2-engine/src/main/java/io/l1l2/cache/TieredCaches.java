package io.l1l2.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.cache.internal.metrics.LinkState;
import io.l1l2.cache.internal.metrics.NodeCounters;
import io.l1l2.cache.internal.node.Node;
import io.l1l2.serialization.TypeRef;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;

/**
 * One node: the caches of a namespace in this process, and their link to Redis. Create one at
 * start-up, share it, and close it at shutdown.
 *
 * <pre>{@code
 * try (TieredCaches caches = TieredCaches.builder()
 *     .redis("redis://127.0.0.1:6379")
 *     .namespace("shop")
 *     .build()) {
 *   TieredCache<String, TenantConfig> configs = caches
 *       .define("tenant-config", String.class, TenantConfig.class)
 *       .build(repository::find);
 *   TenantConfig config = configs.get("acme");
 * }
 * }</pre>
 */
public final class TieredCaches implements AutoCloseable {
  private static final StackWalker CALLERS =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private final Node node;

  TieredCaches(Node node) {
    this.node = node;
  }

  /** Starts on the settings of a node. */
  public static TieredCachesBuilder builder() {
    return new TieredCachesBuilder();
  }

  /** Starts on the settings of a cache. Nodes share a cache by giving it the same name. */
  public <K, V> CacheDefinition<K, V> define(String name, Class<K> keyType, Class<V> valueType) {
    return new CacheDefinition<>(node, name, keyType, valueType, CALLERS.getCallerClass());
  }

  /** The same for a generic value type, given as {@code new TypeRef<List<Rule>>() {}}. */
  public <K, V> CacheDefinition<K, V> define(String name, Class<K> keyType, TypeRef<V> valueType) {
    return new CacheDefinition<>(node, name, keyType, valueType.type(), CALLERS.getCallerClass());
  }

  /** The namespace that this node belongs to. */
  public String namespace() {
    return node.namespace();
  }

  /** The caches built on this node, by name. */
  public SortedMap<String, TieredCache<?, ?>> caches() {
    return node.caches();
  }

  /**
   * Invalidates every key with this {@linkplain CacheDefinition#tags tag}, in every cache, at a
   * cost that does not depend on their number.
   */
  @CanIgnoreReturnValue
  public Invalidation invalidateTag(String tag) {
    return invalidate(List.of(new Target.Tag(tag)));
  }

  /**
   * Invalidates in bulk, also in caches that only other nodes define.
   *
   * @throws IllegalArgumentException before doing anything, if a key's text is no key of its cache
   */
  @CanIgnoreReturnValue
  public Invalidation invalidate(Collection<? extends Target> targets) {
    return node.invalidate(targets).join();
  }

  /**
   * Makes sure that reads on this node, from now on, reflect the write that gave this {@linkplain
   * Invalidation#receipt receipt}. It is free if the node's heartbeat has just passed the write,
   * and otherwise takes a round trip. If Redis does not answer, L1 stops serving what may be
   * affected.
   *
   * <p>It is free for a recently given receipt, and for that of one key among the last 1,024
   * changes of its shard that the heartbeat has passed. Without Redis it takes at most the Redis
   * timeout, and affects the key's shard, or every shard for a bulk, tag or clear receipt.
   *
   * @throws IllegalArgumentException if the text is no receipt
   */
  public void catchUp(String receipt) {
    node.catchUp(receipt).join();
  }

  /**
   * The roster: the namespace's nodes, by name. A node leaves it when it is closed, or after a
   * minute without contact. Nodes of 0.1.0 are not in it, and a local-only node has none.
   *
   * @throws IllegalStateException if Redis does not answer
   */
  public List<NodeInfo> nodes() {
    return node.nodes();
  }

  /** A snapshot of the link to Redis. */
  public NodeStats stats() {
    LinkState link = node.linkState();
    NodeCounters counts = node.counters();
    return new NodeStats(
        link.shards(),
        link.shardsDown(),
        link.sinceConfirmed(),
        link.queuedInvalidations(),
        counts.hintsRepaired.sum(),
        counts.continuityLosses.sum(),
        counts.roundTrips.sum(),
        counts.failures.sum(),
        counts.foreignData.sum(),
        node.mirrors().shardsDown(),
        node.mirrors().queuedInvalidations());
  }

  /**
   * Sends what is queued, for at most two seconds, then stops every thread that the node started.
   * Reads that are under way fail. A borrowed Redisson client stays open.
   */
  @Override
  public void close() {
    node.close();
  }
}
