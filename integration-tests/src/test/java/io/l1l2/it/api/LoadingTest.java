package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.CacheLoadException;
import io.l1l2.cache.CacheStats;
import io.l1l2.cache.LoadRejectedException;
import io.l1l2.cache.Loader;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Api.class)
class LoadingTest {
  @RegisterExtension final Rig rig = new Rig();
  @Parameter Api api;
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  private CacheDefinition<String, String> define() {
    return rig.node(builder -> builder.meterRegistry(meters)).define();
  }

  @Test
  void anAbsenceIsCachedForThirtySecondsUnlessSetOtherwise() {
    TieredCache<String, String> cache = api.of(define().ttlJitter(0).build(rig.source));
    assertThat(cache.get("k")).isNull();
    long left = rig.redis().number("PTTL", Stored.awaitEntry(rig.redis(), "k"));
    assertThat(left).isBetween(10_000L, 30_000L);

    var brief = api.of(rig.node().define().absentTtl(Duration.ofMillis(50)).build(rig.source));
    assertThat(brief.get("brief")).isNull();
    rig.source.set("brief", "v");
    eventually().until(() -> "v".equals(brief.get("brief")));

    var never = api.of(rig.node().define().absentTtl(Duration.ZERO).build(rig.source));
    assertThat(never.get("never")).isNull();
    assertThat(never.get("never")).isNull();
    assertThat(rig.source.loads("never")).isEqualTo(2);
  }

  @Test
  void aFailureReachesTheCallerFreesTheLeaseAndIsNotCached() {
    var cache = api.of(rig.node(builder -> builder.leaseTime(Duration.ofHours(1))).cache());
    var unchecked = new UnsupportedOperationException("unchecked");
    var checked = new IOException("checked");
    var error = new LinkageError("error");

    assertThatThrownBy(
            () ->
                cache.get(
                    "k",
                    key -> {
                      throw unchecked;
                    }))
        .isSameAs(unchecked);
    assertThatThrownBy(
            () ->
                cache.get(
                    "k",
                    key -> {
                      throw error;
                    }))
        .isSameAs(error);
    assertThatThrownBy(
            () ->
                cache.get(
                    "k",
                    key -> {
                      throw checked;
                    }))
        .isInstanceOf(CacheLoadException.class)
        .hasMessageContaining("'values'")
        .cause()
        .isSameAs(checked);

    eventually().until(() -> rig.redis().strings("KEYS", "*:e:*").isEmpty());
    assertThat(cache.get("k", key -> "v")).isEqualTo("v");
    assertThat(cache.stats().loadFailures()).isEqualTo(3);
  }

  @Test
  void jitterShortensLifetimesByUpToATenth() {
    Duration ttl = Duration.ofHours(1000);
    TieredCache<String, String> cache = api.of(define().ttl(ttl).build(key -> key));
    IntStream.range(0, 100).forEach(i -> cache.put("k" + i, "v"));

    LongSummaryStatistics left =
        rig.redis().strings("KEYS", "*:e:*").stream()
            .mapToLong(key -> rig.redis().number("PTTL", key))
            .summaryStatistics();

    long hour = Duration.ofHours(1).toMillis();
    assertThat(left.getCount()).isEqualTo(100);
    assertThat(left.getMin()).isBetween(899 * hour, 930 * hour);
    assertThat(left.getMax()).isBetween(970 * hour, 1000 * hour);
  }

  @Test
  void aLoaderPastItsTimeoutIsInterruptedAndItsResultDropped() {
    var cache = api.of(define().loadTimeout(Duration.ofMillis(50)).build());
    var interrupted = new CompletableFuture<Void>();
    Loader<String, String> stubborn =
        key -> {
          try {
            new Gate().pass();
          } catch (InterruptedException e) {
            interrupted.complete(null);
          }
          return "too late";
        };

    assertThatThrownBy(() -> cache.get("k", stubborn))
        .isInstanceOf(CacheLoadException.class)
        .hasMessageContainingAll("'values'", "loadTimeout")
        .hasCauseInstanceOf(TimeoutException.class);

    assertThat(Thread.interrupted()).isFalse();
    assertThat(interrupted).succeedsWithin(Duration.ofSeconds(30));
    eventually().until(() -> meters.get("l1l2.loads.running").gauge().value() == 0);
    assertThat(cache.getIfPresent("k")).isNull();
    assertThat(cache.stats())
        .extracting(CacheStats::loads, CacheStats::loadFailures)
        .containsExactly(0L, 1L);
  }

  @Test
  void theBulkheadQueuesLoadsThenRejectsThem() throws Exception {
    var gate = rig.closing(new Gate());
    var cache =
        api.of(
            define()
                .maxConcurrentLoads(2)
                .maxWaitingLoads(1)
                .build(
                    key -> {
                      gate.pass();
                      return key;
                    }));
    cache.put("warm", "v");
    List<Future<String>> reads =
        Stream.of("a", "b", "c").map(key -> rig.inBackground(() -> cache.get(key))).toList();
    gate.awaitArrivals(2);
    eventually().until(() -> meters.get("l1l2.loads.waiting").gauge().value() == 1);

    assertThatThrownBy(() -> cache.get("d"))
        .isInstanceOfSatisfying(
            LoadRejectedException.class,
            e -> assertThat(e.reason()).isEqualTo(LoadRejectedException.Reason.BULKHEAD_FULL));
    assertThat(cache.get("warm")).isEqualTo("v");
    assertThat(gate.arrivals()).isEqualTo(2);
    assertThat(meters.get("l1l2.loads.running").gauge().value()).isEqualTo(2);

    gate.open();
    for (Future<String> read : reads) {
      assertThat(read.get()).isNotNull();
    }
    assertThat(cache.get("d")).isEqualTo("d");
    assertThat(cache.stats().rejectedLoads()).isEqualTo(1);
  }

  @Test
  void theWaitLimitEndsAWaitForTheBulkheadAndForAnotherNode() throws Exception {
    var a =
        api.of(define().maxConcurrentLoads(1).waitLimit(Duration.ofMillis(50)).build(rig.source));
    var b = api.of(rig.node().define().waitLimit(Duration.ofMillis(50)).build());
    rig.source.set("k", "from a");
    Gate gate = rig.source.pauseNextLoad("k");
    Future<String> slow = rig.inBackground(() -> a.get("k"));
    gate.awaitArrival();

    assertThatThrownBy(() -> a.get("other")).isInstanceOf(LoadRejectedException.class);
    assertThat(b.get("k", key -> "from b")).isEqualTo("from b");

    gate.open();
    assertThat(slow.get()).isEqualTo("from a");
    assertThat(rig.node().cache().get("k")).isEqualTo("from a");
  }

  @Test
  void aLoaderMayReadItsOwnCacheAHundredDeep() {
    TieredCache<String, String> cache = define().build();
    var countdown =
        new Loader<String, String>() {
          @Override
          public String load(String key) {
            int n = Integer.parseInt(key);
            return n == 0 ? "" : cache.get(Integer.toString(n - 1), this) + "x";
          }
        };

    assertThat(api.of(cache).get("100", countdown)).isEqualTo("x".repeat(100));
  }

  @Test
  void aCycleFailsAtOnceAndNamesTheKey() {
    TieredCache<String, String> cache = define().loadTimeout(Duration.ofHours(1)).build();
    Loader<String, String> backToA = key -> cache.get("a", unused -> "unreachable");

    assertThatIllegalStateException()
        .isThrownBy(() -> api.of(cache).get("a", key -> cache.get("b", backToA)))
        .withMessageContainingAll("'values'", "key a", "cycle");
    assertThat(cache.get("a", key -> "v")).isEqualTo("v");
  }

  @Test
  void aBlockedLoaderDoesNotHoldUpAKeyWithTheSameHash() throws Exception {
    TieredCache<String, String> cache = api.of(define().build(rig.source));
    assertThat("Aa").hasSameHashCodeAs("BB");
    rig.source.set("BB", "v");
    Gate gate = rig.source.pauseNextLoad("Aa");
    Future<String> blocked = rig.inBackground(() -> cache.get("Aa"));
    gate.awaitArrival();

    assertThat(cache.get("BB")).isEqualTo("v");
    assertThat(cache.invalidate("Aa").isAcknowledged()).isTrue();
    assertThat(blocked).isNotDone();
    gate.open();
    assertThat(blocked.get()).isNull();
  }
}
