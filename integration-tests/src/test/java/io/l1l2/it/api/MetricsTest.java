package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.CacheStats;
import io.l1l2.cache.Loader;
import io.l1l2.cache.NodeStats;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MetricsTest {
  @RegisterExtension final Rig rig = new Rig();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final Rig.TestNode node = rig.node(builder -> builder.meterRegistry(meters));

  /** The meter's first measurement: a count, or a gauge's value. */
  private double meter(String name, String... tags) {
    return meters
        .get(name)
        .tags(tags)
        .tags(name.startsWith("cache.") ? Tags.empty() : Tags.of("namespace", Rig.NAMESPACE))
        .meter()
        .measure()
        .iterator()
        .next()
        .getValue();
  }

  /** Checks that the snapshot and the meter both reach the count. */
  private void assertCount(
      long count, ToLongFunction<CacheStats> stat, String name, String... tags) {
    TieredCache<?, ?> cache = node.caches().caches().get(Rig.CACHE);
    eventually()
        .untilAsserted(() -> assertThat(stat.applyAsLong(cache.stats())).as(name).isEqualTo(count));
    assertThat(meter(name, tags)).as(name).isEqualTo((double) count);
  }

  @Test
  void theMetersAreTheDocumentedOnes() throws IOException {
    node.cache().put("k", "v");
    List<String> documented =
        Stream.of(Files.readString(Path.of("../docs/monitoring.md")).split("\n"))
            .filter(line -> line.startsWith("| `"))
            .flatMap(line -> Stream.of(line.split("\\|", -1)[1].split("`")))
            .filter(word -> word.matches("(cache|l1l2)\\.[a-z.]+"))
            .toList();

    assertThat(meters.getMeters().stream().map(meter -> meter.getId().getName()).distinct())
        .containsExactlyInAnyOrderElementsOf(documented);
  }

  @ParameterizedTest
  @EnumSource
  void eachKeyReadCountsOnce(Api api) {
    TieredCache<String, String> cache =
        api.of(
            node.define()
                .refreshAhead(false)
                .keyFilter(key -> !key.equals("filtered"))
                .build(key -> key));
    TieredCache<String, String> other = rig.node().cache();
    List.of("r1", "r2").forEach(key -> other.put(key, "v"));
    assertThat(cache.stats().hitRatio()).isEqualTo(1);

    cache.get("a");
    cache.get("a");
    cache.get("r1");
    cache.getIfPresent("nobody has it");
    cache.getAll(List.of("a", "r1", "r2", "b", "filtered"));
    cache.put("p", "v");
    cache.read("p");
    assertThatThrownBy(
        () ->
            cache.get(
                "bad",
                key -> {
                  throw new IOException();
                }));

    assertCount(4, CacheStats::l1Hits, "l1l2.hits", "level", "l1");
    assertCount(2, CacheStats::l2Hits, "l1l2.hits", "level", "l2");
    assertCount(6, stats -> stats.l1Hits() + stats.l2Hits(), "cache.gets", "result", "hit");
    assertCount(4, CacheStats::misses, "cache.gets", "result", "miss");
    assertCount(1, CacheStats::filteredKeys, "l1l2.keys.filtered");
    assertCount(2, CacheStats::loads, "l1l2.loads", "result", "success");
    assertCount(1, CacheStats::loadFailures, "l1l2.loads", "result", "failure");
    assertCount(3, stats -> stats.puts() + stats.loads(), "cache.puts");
    assertCount(5, CacheStats::localSize, "cache.size");
    assertCount(4, CacheStats::misses, "l1l2.misses");
    assertCount(1, CacheStats::puts, "l1l2.puts");
    assertCount(5, CacheStats::localSize, "l1l2.local.size");
    assertThat(cache.stats().hitRatio()).isEqualTo(0.6);
    assertThat(meter("l1l2.load.duration")).isEqualTo(3);
    assertThat(meters.get("l1l2.load.duration").timer().totalTime(TimeUnit.NANOSECONDS))
        .isPositive()
        .isEqualTo((double) cache.stats().totalLoadTime().toNanos());
    assertThat(meter("l1l2.payload.size")).isEqualTo(3);
    int payload = Stored.value(rig.redis(), Stored.awaitEntry(rig.redis(), "p")).length - 59;
    assertThat(meters.get("l1l2.payload.size").summary().totalAmount()).isEqualTo(3.0 * payload);
  }

  @Test
  void evictionsWarmUpAbsencesAndHandles() {
    TieredCache<String, String> cache =
        node.define()
            .localMaximumSize(10)
            .maxAbsentEntries(2)
            .absentTtl(Duration.ofMinutes(10))
            .build(key -> key);

    cache
        .warmUp(IntStream.range(0, 30).mapToObj(i -> "k" + i).toList(), 100_000, progress -> {})
        .join();
    assertCount(30, CacheStats::warmedKeys, "l1l2.keys.warmed");
    assertCount(20, CacheStats::evictions, "cache.evictions");
    assertCount(20, CacheStats::evictions, "l1l2.evictions");
    assertCount(10, CacheStats::localSize, "cache.size");

    Stream.of("x", "y", "z").forEach(key -> cache.get(key, unused -> null));
    assertCount(1, CacheStats::unstoredAbsences, "l1l2.absences.unstored");

    try (var unused = cache.watch("k0")) {
      assertThat(meter("l1l2.keys.watched")).isEqualTo(1);
      eventually().until(() -> readOften(cache, "k0") && meter("l1l2.keys.hot") == 1);
    }
    assertThat(meter("l1l2.keys.watched")).isZero();
  }

  @Test
  void leaseWaitsRefusedFillsAndPacedReloads() throws Exception {
    TieredCache<String, String> cache =
        node.define().reloadInterval(Duration.ofMillis(20)).build(rig.source);
    TieredCache<String, String> other = rig.node().cache();
    Gate theirs = rig.source.pauseNextLoad("theirs");
    var unused = other.async().get("theirs");
    theirs.awaitArrival();
    CompletableFuture<String> waiter = cache.async().get("theirs");
    eventually()
        .until(
            () ->
                cache.stats().leaseWaits() > 0
                    && meter("l1l2.redis.duration", "script", "read") >= 3);
    theirs.open();
    waiter.get();
    assertCount(1, CacheStats::leaseWaits, "l1l2.lease.waits");

    Loader<String, String> overtaken = key -> cache.invalidate(key).toString();
    cache.get("ours", overtaken);
    assertCount(1, CacheStats::refusedFills, "l1l2.fills.refused");
    eventually()
        .until(() -> cache.get("ours", overtaken) != null && cache.stats().pacedReloads() > 0);
    assertCount(1, CacheStats::pacedReloads, "l1l2.reloads.paced");
  }

  @Test
  void failedRefreshesStaleReadsAndTheSourcesBreaker() {
    TieredCache<String, String> cache =
        node.define()
            .localTtl(Duration.ofHours(1))
            .ttlJitter(0)
            .staleIfError(Duration.ofHours(1))
            .circuitBreaker(1, Duration.ofHours(1))
            .build(
                key -> {
                  throw new IOException("The source is down on purpose");
                });
    cache.put("k", "v");
    rig.redis().call("DEL", Stored.awaitEntry(rig.redis(), "k"));
    assertThat(meter("l1l2.source.circuit.open")).isZero();

    node.advance(Duration.ofSeconds(545));
    assertThat(cache.get("k")).isEqualTo("v");
    assertCount(1, CacheStats::refreshFailures, "l1l2.refresh.failures");
    assertCount(1, CacheStats::refreshes, "l1l2.refreshes");
    assertThat(meter("l1l2.source.circuit.open")).isEqualTo(1);

    node.advance(Duration.ofMinutes(1));
    assertThat(cache.read("k").stale()).isTrue();
    assertCount(1, CacheStats::staleReads, "l1l2.stale.reads");
    assertCount(1, CacheStats::rejectedLoads, "l1l2.loads", "result", "rejected");
  }

  @Test
  void codecFailuresAndAudits() {
    TieredCache<String, String> cache =
        node.define()
            .maxValueBytes(100)
            .audit(Duration.ofHours(1))
            .localTtl(Duration.ofMillis(600))
            .build(rig.source);
    assertThatThrownBy(() -> cache.put("large", "x".repeat(101)));
    assertCount(1, CacheStats::encodeFailures, "l1l2.codec.failures", "operation", "encode");

    rig.node().cache().put("large", "x".repeat(101));
    assertThat(cache.getIfPresent("large")).isNull();
    assertCount(1, CacheStats::decodeFailures, "l1l2.codec.failures", "operation", "decode");

    cache.put("k", "not what the source has");
    eventually().until(() -> readOften(cache, "k") && cache.stats().auditMismatches() > 0);
    assertCount(1, CacheStats::audits, "l1l2.audits");
    assertCount(1, CacheStats::auditMismatches, "l1l2.audit.mismatches");
  }

  @Test
  void theLinkToRedis() {
    TieredCache<String, String> cache = node.cache();
    Rig.TestNode second = rig.node();
    TieredCache<String, String> other = second.cache();
    assertThat(second.caches().stats().continuityLosses()).isOne();
    assertThat(meter("l1l2.continuity.losses"))
        .isPositive()
        .isEqualTo((double) node.caches().stats().continuityLosses());

    node.proxy().dropMessages();
    other.invalidate("k");
    eventually().until(() -> meter("l1l2.hints.repaired") == 1);
    rig.redis().call("HSET", "l1l2:1:test:{460}:e:values:acme", "not a", "string");
    cache.put("acme", "v");
    assertThat(meter("l1l2.foreign.data")).isEqualTo(1);
    assertThat(meter("l1l2.redis.duration", "script", "put")).isEqualTo(1);
    assertThat(meter("l1l2.redis.failures") + meter("l1l2.shards.down")).isZero();

    node.proxy().refuse();
    node.proxy().cut();
    eventually().until(() -> meter("l1l2.shards.down") == 1);
    cache.invalidateAll(List.of("a", "b", "a"));
    node.advance(Duration.ofMinutes(1));

    NodeStats down = node.caches().stats();
    assertThat(down)
        .extracting(NodeStats::shardsDown, NodeStats::queuedInvalidations, NodeStats::foreignData)
        .containsExactly(1, 2, 1L);
    assertThat(down.sinceConfirmed()).isGreaterThan(Duration.ofMinutes(1));
    assertThat(down.redisFailures()).isGreaterThanOrEqualTo(3);
    assertThat(meter("l1l2.redis.failures")).isGreaterThanOrEqualTo((double) down.redisFailures());
    assertThat(meter("l1l2.invalidations.queued")).isEqualTo(2);
    assertThat(meter("l1l2.confirmation.age")).isGreaterThan(60);
    assertThat(
            meters.get("l1l2.redis.duration").timers().stream()
                .mapToLong(timer -> timer.count())
                .sum())
        .isEqualTo(down.roundTrips());

    node.proxy().heal();
    eventually().until(() -> meter("l1l2.invalidations.queued") + meter("l1l2.shards.down") == 0);
    eventually().until(() -> meter("l1l2.confirmation.age") < 60);
  }

  private static boolean readOften(TieredCache<String, String> cache, String key) {
    return IntStream.range(0, 10_000).allMatch(i -> cache.get(key) != null);
  }
}
