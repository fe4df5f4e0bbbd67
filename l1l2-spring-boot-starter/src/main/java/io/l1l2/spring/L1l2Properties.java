package io.l1l2.spring;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code l1l2.*} settings. One that is left out keeps the default of {@link
 * TieredCachesBuilder}.
 *
 * @param namespace Applications with the same namespace share caches. Default:
 *     spring.cache.redis.key-prefix, or else "spring".
 * @param nodeName What the roster and the change log call this node. Default: its host and process.
 * @param localOnly Whether to use no Redis, for tests.
 * @param redisTimeout How long to wait for a reply from Redis. Default 200ms.
 * @param heartbeat How often to ask Redis for missed changes. Default 250ms.
 * @param leaseTime How long other nodes wait for the load of a node that has died. Default 2s.
 * @param shards The namespace's shard count, a power of two up to 256. Default 16 in a Cluster,
 *     otherwise 1.
 * @param logLength How many records the change log keeps, over all shards. Default 32768.
 * @param maxQueuedInvalidations How many invalidations queue, over all shards, before they collapse
 *     to a clear. Default 100000.
 * @param localMaximumBytes About how much heap the L1s of all caches may take together. Default: a
 *     quarter of it.
 * @param snapshotDirectory Where last known good values are saved for the next start. Default:
 *     nowhere.
 * @param mirrors Other Redis deployments or namespaces that also get every invalidation. Default:
 *     none.
 * @param defaults Settings for every cache.
 * @param caches Settings by cache name, which override the defaults.
 */
@ConfigurationProperties(prefix = "l1l2", ignoreUnknownFields = false)
public record L1l2Properties(
    @Nullable String namespace,
    @Nullable String nodeName,
    boolean localOnly,
    @Nullable Duration redisTimeout,
    @Nullable Duration heartbeat,
    @Nullable Duration leaseTime,
    @Nullable Integer shards,
    @Nullable Integer logLength,
    @Nullable Integer maxQueuedInvalidations,
    @Nullable DataSize localMaximumBytes,
    @Nullable String snapshotDirectory,
    @DefaultValue List<MirrorSettings> mirrors,
    @DefaultValue @NestedConfigurationProperty CacheSettings defaults,
    @DefaultValue Map<String, CacheSettings> caches) {

  /**
   * Applies {@code l1l2.defaults} and then {@code l1l2.caches.<name>} to a cache that the
   * application defines on the {@code TieredCaches} bean.
   */
  @CanIgnoreReturnValue
  public <K, V> CacheDefinition<K, V> configure(String name, CacheDefinition<K, V> definition) {
    defaults.applyTo(definition, "l1l2.defaults.");
    CacheSettings own = caches.get(name);
    if (own != null) {
      own.applyTo(definition, "l1l2.caches." + name + ".");
    }
    if (Boolean.TRUE.equals(last(name, CacheSettings::shareValues))) {
      definition.shareValues();
    }
    if (Boolean.TRUE.equals(last(name, CacheSettings::localOnly))) {
      definition.localOnly();
    }
    if (Boolean.TRUE.equals(last(name, CacheSettings::ignoreInputs))) {
      definition.ignoreInputs();
    }
    return definition;
  }

  /** A cache's own setting, or else the default. */
  <T> @Nullable T last(String name, Function<CacheSettings, @Nullable T> setting) {
    T own = caches.containsKey(name) ? setting.apply(caches.get(name)) : null;
    return own != null ? own : setting.apply(defaults);
  }

  boolean hasLastKnownGood() {
    return Stream.concat(Stream.of(defaults), caches.values().stream())
        .anyMatch(settings -> settings.lastKnownGood() != null);
  }

  /** A setting that is a list: the default's items, and then the cache's own. */
  <T> List<T> all(String name, Function<CacheSettings, List<T>> setting) {
    return Stream.concat(Stream.of(defaults), Stream.ofNullable(caches.get(name)))
        .flatMap(settings -> setting.apply(settings).stream())
        .toList();
  }

  void applyTo(TieredCachesBuilder node) {
    Setting.apply("l1l2.namespace", namespace, node::namespace);
    Setting.apply("l1l2.node-name", nodeName, node::nodeName);
    Setting.apply(
        "l1l2.local-maximum-bytes",
        localMaximumBytes,
        size -> node.localMaximumBytes(size.toBytes()));
    // As a Path, Spring would first look for it among the class path's resources.
    Setting.apply(
        "l1l2.snapshot-directory",
        snapshotDirectory == null || snapshotDirectory.isBlank() ? null : snapshotDirectory,
        directory -> node.snapshotDirectory(Path.of(directory)));
    Setting.apply("l1l2.shards", shards, node::shards);
    applyToLink(node);
    for (int i = 0; i < mirrors.size() && !localOnly; i++) {
      TieredCachesBuilder other = TieredCaches.builder();
      applyToLink(other);
      mirrors.get(i).applyTo(other, "l1l2.mirrors[" + i + "].");
      node.mirror(other);
    }
  }

  /** The settings that a node's mirrors share with it. */
  private void applyToLink(TieredCachesBuilder node) {
    Setting.apply("l1l2.redis-timeout", redisTimeout, node::redisTimeout);
    Setting.apply("l1l2.heartbeat", heartbeat, node::heartbeat);
    Setting.apply("l1l2.lease-time", leaseTime, node::leaseTime);
    Setting.apply("l1l2.log-length", logLength, node::logLength);
    Setting.apply(
        "l1l2.max-queued-invalidations", maxQueuedInvalidations, node::maxQueuedInvalidations);
  }
}
