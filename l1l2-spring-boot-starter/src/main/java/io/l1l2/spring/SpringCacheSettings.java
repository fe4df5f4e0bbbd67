package io.l1l2.spring;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.TieredCachesBuilder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** The {@code spring.cache.*} settings. Boot's own class is in another package on each line. */
record SpringCacheSettings(@DefaultValue List<String> cacheNames, @DefaultValue Redis redis) {
  /** The longest that the engine takes. Spring's zero or less means "for ever". */
  private static final Duration FOR_EVER = Duration.ofDays(3650);

  /** Methods were not written with a loader's limits in mind, so theirs are wider. */
  private static final Duration LOAD_TIMEOUT = Duration.ofMinutes(10);

  private static final int CONCURRENT_LOADS = 1024;

  record Redis(
      @Nullable Duration timeToLive,
      @DefaultValue("true") boolean cacheNullValues,
      @Nullable String keyPrefix,
      @DefaultValue("true") boolean useKeyPrefix) {}

  static SpringCacheSettings of(Environment environment) {
    return Binder.get(environment).bindOrCreate("spring.cache", SpringCacheSettings.class);
  }

  /** As with Spring's Redis cache, applications share caches unless their prefixes differ. */
  void applyTo(TieredCachesBuilder node) {
    node.namespace("spring");
    if (redis.useKeyPrefix() && StringUtils.hasText(redis.keyPrefix())) {
      Setting.apply("spring.cache.redis.key-prefix", redis.keyPrefix(), node::namespace);
    }
  }

  void applyTo(CacheDefinition<?, ?> cache) {
    cache.loadTimeout(LOAD_TIMEOUT).maxConcurrentLoads(CONCURRENT_LOADS).refreshAhead(false);
    Setting.apply(
        "spring.cache.redis.time-to-live",
        redis.timeToLive(),
        given -> {
          boolean endless = given.isZero() || given.isNegative() || given.compareTo(FOR_EVER) > 0;
          Duration ttl = endless ? FOR_EVER : given;
          cache.ttl(ttl).absentTtl(ttl);
        });
  }
}
