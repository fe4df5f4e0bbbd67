package io.l1l2.cache.internal.node;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.BusListener;
import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.internal.keys.CodedKey;
import io.l1l2.cache.internal.keys.CodedKeys;
import io.l1l2.cache.internal.keys.TextKeyedCache;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.RedisLink;
import io.l1l2.cache.internal.l2.Scripts;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.serialization.KeyCodec;
import io.l1l2.serialization.internal.ValueFormat;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets another l1l2 module run its own scripts on a cache's shards. It is not an API for
 * applications, and may change in any version.
 */
public final class EngineAccess<K, V> {
  private final CacheCore<?, V> cache;
  private final KeyCodec<K> keyCodec;

  /** Opens a cache. */
  public EngineAccess(TieredCache<K, V> cache) {
    if (cache instanceof TextKeyedCache<K, V> byText) {
      this.cache = ((BlockingView<CodedKey<K>, V>) byText.inner).core();
      keyCodec = byText.keys.codec;
    } else {
      CacheCore<K, V> core = ((BlockingView<K, V>) cache).core();
      this.cache = core;
      keyCodec = core.spec.keyCodec();
    }
  }

  /** Whether the cache's node is not local-only. */
  public boolean hasRedis() {
    return cache.node.link() instanceof RedisLink;
  }

  /** The Lua that follows the bus's fragment in every script that touches entries. */
  public static String entryFragment() {
    return Scripts.ENTRY;
  }

  /** Only if the node {@linkplain #hasRedis has Redis}. */
  public InvalidationBus bus() {
    return ((RedisLink) cache.node.link()).bus();
  }

  public NodeClock clock() {
    return cache.node.clock();
  }

  public Keyspace keyspace() {
    return cache.node.keyspace();
  }

  public Duration redisTimeout() {
    return cache.node.settings().redisTimeout();
  }

  public MeterRegistry meters() {
    return cache.node.settings().meters();
  }

  /** How often a shard's history has been in doubt. */
  public long continuityLosses() {
    return cache.node.counters().continuityLosses.sum();
  }

  public String namespace() {
    return cache.node.settings().namespace();
  }

  public boolean isClosed() {
    return cache.node.lifecycle().isClosed();
  }

  public ValueFormat<V> format() {
    return cache.spec.format();
  }

  /** The cache's name as it stands in Redis keys. */
  public String escapedName() {
    return cache.addresses.escapedName();
  }

  /** The subject of the key's entry, which also gives its shard. */
  public String subjectOf(K key) {
    return Subjects.entry(escapedName(), keyCodec.encode(requireNonNull(key, "key")));
  }

  /** The Redis keys that a script needs to invalidate an entry. */
  public List<String> redisKeys(String subject) {
    return Subjects.redisKeys(keyspace().prefix(keyspace().shardOf(subject)), subject);
  }

  /** Whether keys go through the user's codec, which may depend on the thread. */
  public boolean hasUsersKeyCodec() {
    return cache.spec.keyCodec() instanceof CodedKeys;
  }

  /** The key in a subject, or null if no key has that subject on this thread. */
  public @Nullable K keyOf(String subject) {
    try {
      return CodedKeys.decoded(keyCodec, Subjects.keyOf(subject));
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }

  /** Takes a cache that nobody has used off its node, so that its name is free again. */
  public void withdraw() {
    cache.withdraw.run();
  }

  /**
   * Invalidates entries on the node's mirrors alone, after their source has changed. It returns
   * when each mirror has acknowledged or queued them.
   */
  public void invalidateOnMirrors(List<String> subjects) {
    Mirrors mirrors = cache.node.mirrors();
    if (!mirrors.all().isEmpty() && !subjects.isEmpty()) {
      mirrors
          .invalidate(
              subjects.stream()
                  .map(subject -> new InvalidationRequest(keyspace().shardOf(subject), subject))
                  .toList())
          .join();
    }
  }

  /** Drops an entry from this node's L1, after a script that may have changed it. */
  public void forget(String subject) {
    cache.reactions.entryChanged(subject, BusListener.UNORDERED);
    cache.node.doubts().doubtDerived(subject);
  }
}
