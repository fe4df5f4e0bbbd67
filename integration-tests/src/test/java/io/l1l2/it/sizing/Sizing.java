package io.l1l2.it.sizing;

import static java.util.stream.Collectors.toMap;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.RedisTopology;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures the figures in docs/redis.md. {@code scripts/sizing} runs each trial in a JVM of its
 * own, because what an earlier trial leaves is freed late and would count in the next baseline.
 *
 * <p>L1's memory is the growth of the heap after a full collection, with the keys and values, and
 * L2's is the growth of {@code used_memory}. CPU is the growth of the masters' {@code
 * used_cpu_user} and {@code used_cpu_sys}, less that of the same servers with no node.
 */
public final class Sizing {
  private static final int BATCH = 1000;
  private static final int VALUE_LENGTH = 100;
  private static final Duration SETTLE = Duration.ofSeconds(2);
  private static final Duration WINDOW = Duration.ofSeconds(8);

  private Sizing() {}

  public static void main(String[] args) throws InterruptedException {
    String trial = String.join(" ", args);
    switch (trial) {
      case "entries" -> memory(1, 1_000_000);
      case "caches" -> memory(200, 1000);
      case "nodes" -> {
        heartbeats("standalone", RedisServer.start(), 50);
        heartbeats("Cluster", RedisCluster.start(), 50);
      }
      case "fleet" -> {
        FleetTrial.run("standalone", RedisServer::start);
        FleetTrial.run("Cluster", RedisCluster::start);
      }
      default -> throw new IllegalArgumentException("There is no trial '" + trial + "'");
    }
  }

  private static void memory(int cacheCount, int entriesEach) throws InterruptedException {
    long entries = (long) cacheCount * entriesEach;
    try (RedisServer redis = RedisServer.start();
        TieredCaches node = node(redis)) {
      print("%nCaches: %d, with %,d entries each, on %s", cacheCount, entriesEach, version(redis));
      fill(cache(node, "warm-up", BATCH), BATCH); // Loads the classes and the scripts.
      long bare = heap();
      List<TieredCache<String, String>> caches =
          IntStream.range(0, cacheCount).mapToObj(i -> cache(node, "c" + i, entriesEach)).toList();
      long empty = heap();
      long redisEmpty = redis.infoNumber("used_memory");
      caches.forEach(cache -> fill(cache, entriesEach));
      Load idle = idleLoad(redis);
      long full = heap();
      long redisFull = redis.infoNumber("used_memory");

      long inL1 = caches.stream().mapToLong(cache -> cache.stats().localSize()).sum();
      long refused = caches.stream().mapToLong(cache -> cache.stats().refusedFills()).sum();
      if (inL1 != entries
          || refused + node.stats().redisFailures() > 0
          || redis.number("DBSIZE") < entries) {
        throw new IllegalStateException("Not every entry is in both levels: " + node.stats());
      }
      if (cacheCount > 1) { // One cache is less than the noise.
        print("  heap per empty cache       %,8d bytes", (empty - bare) / cacheCount);
      }
      print("  heap per entry (L1)        %,8d bytes", (full - empty) / entries);
      print("  Redis per entry (L2)       %,8d bytes", (redisFull - redisEmpty) / entries);
      print("  idle script calls          %8.1f a second", idle.scriptCalls());
    }
  }

  private static void heartbeats(String name, RedisTopology topology, int count)
      throws InterruptedException {
    List<TieredCaches> nodes = new ArrayList<>();
    try (topology) {
      print("%n%d idle nodes on %s, %s", count, version(topology), name);
      Load without = idleLoad(topology);
      long clients = sum(topology, "connected_clients");
      try {
        for (int i = 0; i < count; i++) {
          nodes.add(node(topology));
        }
        Load with = idleLoad(topology);
        if (nodes.stream().anyMatch(node -> node.stats().shardsDown() > 0)) {
          throw new IllegalStateException("A node has lost Redis");
        }
        print("  Redis CPU with no node     %8.2f ms a second", without.cpuMillis());
        print("  Redis CPU with all         %8.2f ms a second", with.cpuMillis());
        print(
            "  Redis CPU per node         %8.2f ms a second",
            (with.cpuMillis() - without.cpuMillis()) / count);
        print("  script calls per node      %8.1f a second", with.scriptCalls() / count);
        print(
            "  connections per node       %8.1f",
            (sum(topology, "connected_clients") - clients) / (double) count);
      } finally {
        nodes.parallelStream().forEach(TieredCaches::close);
      }
    }
  }

  /** Per second, over all masters. */
  private record Load(double cpuMillis, double scriptCalls) {}

  private static Load idleLoad(RedisTopology redis) throws InterruptedException {
    List<RedisServer> masters = redis.masters();
    Thread.sleep(SETTLE.toMillis());
    masters.forEach(RedisServer::resetStats);
    long start = System.nanoTime();
    double cpuBefore = cpuSeconds(masters);
    Thread.sleep(WINDOW.toMillis());
    double cpu = cpuSeconds(masters) - cpuBefore;
    long calls =
        masters.stream().mapToLong(m -> m.commandStats().getOrDefault("evalsha", 0L)).sum();
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Load(cpu * 1000 / seconds, calls / seconds);
  }

  static double cpuSeconds(List<RedisServer> servers) {
    return servers.stream()
        .map(RedisServer::info)
        .flatMap(info -> Stream.of(info.get("used_cpu_user"), info.get("used_cpu_sys")))
        .mapToDouble(Double::parseDouble)
        .sum();
  }

  private static long sum(RedisTopology redis, String field) {
    return redis.masters().stream().mapToLong(master -> master.infoNumber(field)).sum();
  }

  private static TieredCaches node(RedisTopology redis) {
    return builder(redis).build();
  }

  static TieredCachesBuilder builder(RedisTopology redis) {
    return TieredCaches.builder()
        .localMaximumBytes(Long.MAX_VALUE)
        .redis(redis.uri())
        .namespace("sizing")
        .redisTimeout(Duration.ofMinutes(1))
        .leaseTime(Duration.ofMinutes(1));
  }

  private static TieredCache<String, String> cache(TieredCaches node, String name, int size) {
    return node.define(name, String.class, String.class)
        .ttl(Duration.ofHours(1))
        .localMaximumSize(size)
        .bulkLoader(keys -> keys.stream().collect(toMap(key -> key, Sizing::valueOf)))
        .build(Sizing::valueOf);
  }

  private static void fill(TieredCache<String, String> cache, int entries) {
    for (int from = 0; from < entries; from += BATCH) {
      cache.getAll(
          IntStream.range(from, from + BATCH).mapToObj(i -> "key-" + (10_000_000 + i)).toList());
    }
  }

  /** Random letters, so that compression saves nothing. */
  private static String valueOf(String key) {
    return new String(
        new Random(key.hashCode()).ints(VALUE_LENGTH, 'a', 'z' + 1).toArray(), 0, VALUE_LENGTH);
  }

  /** What was in use at the end of a full collection. */
  private static long heap() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  static String version(RedisTopology redis) {
    return "Redis " + redis.masters().get(0).info("redis_version");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
