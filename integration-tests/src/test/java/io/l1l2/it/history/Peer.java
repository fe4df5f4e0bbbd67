package io.l1l2.it.history;

import io.l1l2.bus.RedisUri;
import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.redisson.config.Config;
import org.redisson.config.NatMapper;
import org.redisson.misc.RedisURI;

/** A node under test with its two caches of rows and those derived from them, in whichever JVM. */
final class Peer implements AutoCloseable {
  static final String NAMESPACE = "history";

  /** Reads rows for a node. */
  interface Source {
    Map<Integer, Row> load(Set<Integer> keys);
  }

  final int id;
  final TieredCaches caches;
  final DerivedCaches derived;
  final PassingErrors errors = new PassingErrors();
  private final TieredCache<Integer, Row> plain;
  private final TieredCache<Integer, Row> versioned;
  private volatile Health health;

  /**
   * Starts a node.
   *
   * @param route from {@link Network#route}
   * @param settings changes to each cache's defaults
   * @param onRedisError is told of each read or write that Redis did not answer
   */
  Peer(
      int id,
      List<String> route,
      Source source,
      DerivedCaches.Loads derivedLoads,
      Consumer<CacheDefinition<Integer, ?>> settings,
      Runnable onRedisError) {
    this.id = id;
    Map<Integer, Integer> proxyPorts = new HashMap<>();
    for (String pair : route.subList(1, route.size())) {
      String[] ports = pair.split("=", 2);
      proxyPorts.put(Integer.valueOf(ports[0]), Integer.valueOf(ports[1]));
    }
    TieredCachesBuilder builder =
        TieredCaches.builder()
            .namespace(NAMESPACE)
            .nodeName(Integer.toString(id))
            .clock(errors::nanoTime)
            .observationRegistry(observing(onRedisError));
    if (proxyPorts.size() == 1) {
      builder.redis("redis://127.0.0.1:" + proxyPorts.values().iterator().next());
    } else {
      builder.redisson(throughProxies(route.get(0), proxyPorts));
    }
    caches = builder.build();
    plain = defineRows("plain", source, settings).build();
    versioned = defineRows("versioned", source, settings).sourceVersion(Row::version).build();
    derived =
        new DerivedCaches(
            name -> define(name, Derived.class, settings), this::cacheOf, derivedLoads);
    health = Health.of(caches);
  }

  TieredCache<Integer, Row> cacheOf(int key) {
    return Rows.isVersioned(key) ? versioned : plain;
  }

  /** The statistics from the latest {@link #examine}. */
  Health health() {
    return health;
  }

  Health examine() {
    Health now = Health.of(caches);
    health = now;
    return now;
  }

  @Override
  public void close() {
    caches.close();
  }

  private CacheDefinition<Integer, Row> defineRows(
      String name, Source source, Consumer<CacheDefinition<Integer, ?>> settings) {
    return define(name, Row.class, settings)
        .tags(key -> List.of(Rows.tagOf(key)))
        .bulkLoader(source::load);
  }

  private <V> CacheDefinition<Integer, V> define(
      String name, Class<V> type, Consumer<CacheDefinition<Integer, ?>> settings) {
    CacheDefinition<Integer, V> definition =
        caches.define(name, Integer.class, type).keyCodec(errors.keyCodec());
    settings.accept(definition);
    return definition;
  }

  /** The settings that a node would take from the URI, with each server's address replaced. */
  private static Config throughProxies(String uri, Map<Integer, Integer> ports) {
    NatMapper throughProxy =
        address ->
            new RedisURI(
                address.getScheme(),
                address.getHost(),
                ports.getOrDefault(address.getPort(), address.getPort()));
    Config config = RedisUri.toConfig(uri);
    if (config.isClusterConfig()) {
      config.useClusterServers().setNatMapper(throughProxy);
    } else {
      config.useSentinelServers().setNatMapper(throughProxy);
    }
    return config;
  }

  private ObservationRegistry observing(Runnable onRedisError) {
    var registry = ObservationRegistry.create();
    registry
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return "l1l2.redis.call".equals(context.getName());
              }

              @Override
              public void onError(Observation.Context context) {
                onRedisError.run();
              }

              @Override
              public void onStop(Observation.Context context) {
                errors.mayStrike();
              }
            });
    return registry;
  }
}
