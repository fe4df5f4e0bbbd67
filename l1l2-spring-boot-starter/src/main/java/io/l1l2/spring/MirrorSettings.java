package io.l1l2.spring;

import io.l1l2.cache.TieredCachesBuilder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Another Redis or namespace that gets this application's invalidations. See {@link
 * TieredCachesBuilder#mirror}.
 *
 * @param url Its Redis, as a redis://, redis-sentinel:// or redis-cluster:// URI. Default: this
 *     application's.
 * @param namespace Its namespace. Default: this application's.
 * @param shards Its shard count. Default 16 in a Cluster, otherwise 1.
 * @param redisTimeout How long to wait for its reply. Default: l1l2.redis-timeout.
 */
public record MirrorSettings(
    @Nullable String url,
    @Nullable String namespace,
    @Nullable Integer shards,
    @Nullable Duration redisTimeout) {

  void applyTo(TieredCachesBuilder other, String prefix) {
    Setting.apply(prefix + "url", url, other::redis);
    Setting.apply(prefix + "namespace", namespace, other::namespace);
    Setting.apply(prefix + "shards", shards, other::shards);
    Setting.apply(prefix + "redis-timeout", redisTimeout, other::redisTimeout);
  }

  /** Leaves out the URL, which may hold a password. */
  @Override
  public String toString() {
    return "MirrorSettings[namespace=" + namespace + "]";
  }
}
