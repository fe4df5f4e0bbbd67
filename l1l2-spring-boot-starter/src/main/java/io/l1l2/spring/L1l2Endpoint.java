package io.l1l2.spring;

import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.operations.Operations;
import io.l1l2.operations.Spread;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.ReflectionUtils;

/**
 * Shows each cache's policy, counters and hot keys on this node, and offers {@link Operations}.
 * Only what changes nothing is a read operation, so read-only access keeps the rest out.
 *
 * <p>Boot 3 knows an optional parameter by Spring's own {@code Nullable} alone.
 */
@Endpoint(id = "l1l2")
final class L1l2Endpoint {
  private static final Duration INSPECTION_WAIT = Duration.ofSeconds(2);
  private static final int CHANGES = 20;

  private final TieredCaches caches;
  private final Operations operations;
  private final @Nullable TieredCacheManager manager;

  /** The link to Redis, and the caches by name. */
  record NodeReport(Map<String, Object> redis, SortedMap<String, CacheReport> caches) {}

  /** One cache. */
  record CacheReport(
      Map<String, Object> policy, Map<String, Object> stats, List<KeyReport> hotKeys) {}

  /** A hot key, in the text that {@link #invalidateKey} takes. */
  record KeyReport(String key, double readsPerSecond) {}

  /** Whether Redis confirmed an invalidation; if not, it is queued on this node. */
  record Outcome(boolean acknowledged) {}

  L1l2Endpoint(TieredCaches caches, @Nullable TieredCacheManager manager) {
    this.caches = caches;
    operations = Operations.of(caches);
    this.manager = manager;
  }

  /** Reports on every cache. */
  @ReadOperation
  NodeReport node() {
    SortedMap<String, CacheReport> reports = new TreeMap<>();
    caches.caches().forEach((name, cache) -> reports.put(name, report(cache)));
    return new NodeReport(caches.stats().asMap(), reports);
  }

  /**
   * Reports on one cache, or returns null if this node has none of that name. Given a key, it
   * inspects that instead, in Redis and on every node.
   */
  @ReadOperation
  @Nullable Object cache(
      @Selector String cache, @org.springframework.lang.Nullable @Nullable String key) {
    if (key != null) {
      return answer(() -> operations.inspect(cache, key, INSPECTION_WAIT));
    }
    TieredCache<?, ?> found = caches.caches().get(cache);
    return found == null ? null : report(found);
  }

  /** Reports on the namespace. The path has two parts, since every path of one names a cache. */
  @ReadOperation
  @Nullable Object fleet(
      @Selector String scope,
      @Selector String report,
      @org.springframework.lang.Nullable @Nullable String cache,
      @org.springframework.lang.Nullable @Nullable String key,
      @org.springframework.lang.Nullable @Nullable String after,
      @org.springframework.lang.Nullable @Nullable Integer last) {
    return switch (scope + "/" + report) {
      case "fleet/nodes" -> answer(operations::nodes);
      case "fleet/changes" ->
          answer(() -> operations.changes(cache, key, after, last == null ? CHANGES : last));
      case "fleet/bypasses" -> answer(operations::bypasses);
      case "fleet/doctor" -> answer(operations::doctor);
      default -> null;
    };
  }

  /** Invalidates one key, or without one the whole cache. */
  @DeleteOperation
  Object invalidateKey(
      @Selector String cache,
      @org.springframework.lang.Nullable @Nullable String key,
      @org.springframework.lang.Nullable @Nullable String wait) {
    return answer(
        () -> {
          requireDefined(cache);
          SharedCache annotated = manager == null ? null : manager.existing(cache);
          return invalidate(
              key == null
                  ? List.of(new Target.Cache(cache))
                  : annotated != null
                      ? annotated.store.targets(annotated.store.keys.decode(key))
                      : List.of(new Target.Key(cache, key)),
              wait);
        });
  }

  /** Invalidates every key with a tag. */
  @DeleteOperation
  Object invalidateTag(String tag, @org.springframework.lang.Nullable @Nullable String wait) {
    return answer(() -> invalidate(List.of(new Target.Tag(tag)), wait));
  }

  /** Has every node bypass a cache for so long, or for "off" no more. Returns all bypasses. */
  @WriteOperation
  Object bypass(@Selector String cache, String bypass) {
    return answer(
        () -> {
          if (bypass.equals("off")) {
            operations.resume(cache);
          } else {
            requireDefined(cache);
            operations.bypass(cache, time(bypass));
          }
          return operations.bypasses();
        });
  }

  private Object invalidate(List<? extends Target> targets, @Nullable String wait) {
    Duration timeout = wait == null ? null : time(wait);
    Invalidation write = operations.invalidate(targets);
    return timeout == null ? new Outcome(write.isAcknowledged()) : Spread.await(write, timeout);
  }

  private void requireDefined(String cache) {
    if (!caches.caches().containsKey(cache)) {
      throw new IllegalArgumentException("This node has no cache named '" + cache + "'");
    }
  }

  private static Duration time(String text) {
    return DurationStyle.detectAndParse(text, ChronoUnit.SECONDS);
  }

  /** A wrong request is a 400, and a Redis that cannot be used a 503. */
  private static Object answer(Supplier<Object> call) {
    try {
      return call.get();
    } catch (IllegalArgumentException e) {
      throw new InvalidEndpointRequestException(e.getMessage(), e.getMessage(), e);
    } catch (IllegalStateException e) {
      return new WebEndpointResponse<>(
          Map.of("error", String.valueOf(e.getMessage())),
          WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
    }
  }

  private static <K> CacheReport report(TieredCache<K, ?> cache) {
    return new CacheReport(
        settingsOf(cache.policy()),
        cache.stats().asMap(),
        cache.hotKeys().stream()
            .map(hot -> new KeyReport(cache.target(hot.key()).key(), hot.readsPerSecond()))
            .toList());
  }

  /** By accessor, since a JSON mapper finds no properties in a class that has no getters. */
  private static Map<String, Object> settingsOf(CachePolicy policy) {
    Map<String, Object> settings = new TreeMap<>();
    for (Method accessor : CachePolicy.class.getDeclaredMethods()) {
      if (Modifier.isPublic(accessor.getModifiers())) {
        settings.put(accessor.getName(), ReflectionUtils.invokeMethod(accessor, policy));
      }
    }
    return settings;
  }
}
