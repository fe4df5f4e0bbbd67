package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisServer;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a node leaves in its heap and in Redis, and what it asks of Redis. */
class FootprintTest {
  @RegisterExtension final Rig rig = new Rig();

  private static Map<Integer, int[]> loadAll(Set<Integer> keys) {
    return keys.stream().collect(toMap(key -> key, key -> new int[] {key}));
  }

  @Test
  void aHundredThousandKeysPassThroughACacheOfAHundredWithRefreshOn() {
    Rig.TestNode node = rig.node();
    TieredCache<Integer, int[]> cache =
        node.caches()
            .define("small", Integer.class, int[].class)
            .localMaximumSize(100)
            .localTtl(Duration.ofDays(1))
            .ttlJitter(0)
            .refreshInBackground()
            .bulkLoader(FootprintTest::loadAll)
            .build();
    List<WeakReference<Object>> seen = new ArrayList<>();
    int threadsBefore = Thread.activeCount();

    for (int first = 1000; first < 101_000; first += 2000) {
      Map<Integer, int[]> batch =
          cache.getAll(IntStream.range(first, first + 2000).boxed().toList());
      batch.forEach(
          (key, value) -> {
            seen.add(new WeakReference<>(key));
            seen.add(new WeakReference<>(value));
          });
      cache.put(0, new int[0]);
      node.advance(Duration.ofSeconds(545));
      cache.getIfPresent(0);
      batch.keySet().stream().skip(1900).forEach(cache::getIfPresent);
    }

    assertThat(cache.stats().refreshes()).isPositive();
    assertThat(Thread.activeCount() - threadsBefore).isLessThan(100);
    eventually().until(() -> cache.stats().localSize() <= 100);
    eventually()
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(
            () -> {
              System.gc();
              assertThat(seen.stream().filter(reference -> reference.get() != null).count())
                  .as("keys and values still held, of 200,000")
                  .isLessThan(1000);
            });
  }

  @Test
  void afterReadsPutsAndClearsOnlyTheLogsAndTheRosterRemain() {
    useEveryWritePath(false);

    awaitOnlyLogs();
  }

  @Test
  void whatLookupsAndWriteThroughsLeaveExpiresToo() {
    useEveryWritePath(true);

    assertThat(keysBesidesLogs())
        .isNotEmpty()
        .allSatisfy(
            key -> assertThat(rig.redis().number("PTTL", key)).isNotEqualTo(-1).isLessThan(62_000));
  }

  @Tag("soak")
  @Test
  void afterEveryWritePathOnlyTheLogsAndTheRosterRemain() {
    useEveryWritePath(true);

    awaitOnlyLogs();
  }

  @Test
  void everythingWorksWithKeysScanAndDangerousCommandsDenied() {
    RedisServer redis = rig.redis();
    redis.call(
        "ACL",
        "SETUSER",
        "app",
        "on",
        ">pw",
        "~l1l2:*",
        "&l1l2:*",
        "+@all",
        "-@dangerous",
        "-keys",
        "-scan");
    String uri = redis.uri().replace("://", "://app:pw@");
    TieredCaches writer = rig.node(builder -> builder.redis(uri)).caches();
    TieredCache<String, String> a = tagged(writer).build(rig.source);
    TieredCache<String, String> b =
        tagged(rig.node(builder -> builder.redis(uri)).caches()).build(rig.source);

    for (Supplier<Invalidation> write :
        List.<Supplier<Invalidation>>of(
            a::clear,
            () -> a.invalidate("k"),
            () -> writer.invalidateTag("t"),
            () -> a.put("k", null))) {
      a.writeThrough("k", () -> "v");
      eventually().until(() -> "v".equals(b.getIfPresent("k")));
      assertThat(write.get().isAcknowledged()).isTrue();
      eventually().until(() -> b.get("k") == null);
    }

    // Redisson probes for a Cluster with keys of its own, so only denied commands count.
    assertThat((List<?>) redis.call("ACL", "LOG"))
        .allSatisfy(
            denial -> assertThat(denial.toString()).contains("reason, key", "object, test1"));
    assertThat(writer.stats().redisFailures()).isZero();
  }

  @Test
  void loadingTenThousandColdKeysPublishesNothing() {
    TieredCache<Integer, int[]> cache =
        rig.node()
            .caches()
            .define("cold", Integer.class, int[].class)
            .bulkLoader(FootprintTest::loadAll)
            .build();
    rig.redis().resetStats();

    IntStream.range(0, 100).forEach(cache::get);
    assertThat(cache.getAll(IntStream.range(0, 10_000).boxed().toList())).hasSize(10_000);

    // One SET takes a key's lease, and one fills it.
    eventually().until(() -> rig.redis().commandStats().get("set") >= 20_000);
    assertThat(rig.redis().commandStats()).doesNotContainKeys("publish", "spublish", "rpush");
  }

  private static CacheDefinition<String, String> tagged(TieredCaches caches) {
    return caches.define(Rig.CACHE, String.class, String.class).tags(key -> List.of("t"));
  }

  /** The slow paths leave fences and guards, which last up to a minute whatever the ttl. */
  private void useEveryWritePath(boolean withSlowPaths) {
    TieredCaches caches =
        rig.node(builder -> builder.leaseTime(Duration.ofMillis(300)).logLength(16)).caches();
    TieredCache<String, String> cache =
        tagged(caches)
            .ttl(Duration.ofMillis(200))
            .sourceLag(Duration.ofMillis(100))
            .sourceVersion(String::length)
            .refreshAhead(false)
            .build(key -> key);
    for (int i = 0; i < 40; i++) {
      cache.get("loaded" + i);
      cache.get("absent" + i, key -> null);
      String failed = "failed" + i;
      assertThatThrownBy(
          () ->
              cache.get(
                  failed,
                  key -> {
                    throw new IOException();
                  }));
      cache.put("put" + i, "v");
      cache.invalidate("never read" + i);
      cache.invalidate("versioned" + i, 7);
      if (withSlowPaths) {
        cache.lookup("filled" + i).fill("v");
        cache.lookup("dropped" + i);
        cache.writeThrough("written" + i, () -> "v");
      }
      caches.invalidateTag("t");
      caches.invalidateTag("unused" + i);
      cache.clear();
    }
  }

  private void awaitOnlyLogs() {
    eventually()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(() -> assertThat(keysBesidesLogs()).isEmpty());
    assertThat(rig.redis().strings("KEYS", "*:n1:*"))
        .singleElement()
        .satisfies(roster -> assertThat(rig.redis().number("PTTL", roster)).isEqualTo(-1));
    assertThat(rig.redis().strings("KEYS", "*:log"))
        .hasSize(1)
        .allSatisfy(log -> assertThat(rig.redis().number("LLEN", log)).isLessThanOrEqualTo(32));
  }

  private List<String> keysBesidesLogs() {
    return rig.redis().strings("KEYS", "*").stream()
        .filter(key -> !key.matches(".*}:(log|head|n1:\\d+)"))
        .toList();
  }
}
