package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Lookup;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class LifeCycleTest {
  @RegisterExtension final Rig rig = new Rig();

  /** With no proxy, whose threads would be mistaken for the node's. */
  private TieredCachesBuilder direct() {
    return TieredCaches.builder()
        .redis(rig.redis().uri())
        .namespace(Rig.NAMESPACE)
        .redisTimeout(Rig.PATIENT_TIMEOUT);
  }

  private static void assertLeavesNoThread(Runnable life) {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    life.run();
    Supplier<List<String>> started =
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .toList();
    eventually().pollInSameThread().untilAsserted(() -> assertThat(started.get()).isEmpty());
  }

  @Test
  void closeLeavesNoThreadConnectionOrMeter() {
    var meters = new SimpleMeterRegistry();
    meters.counter("cache.gets", "cache", "somebody else's");
    TieredCachesBuilder builder = direct().meterRegistry(meters).coarseClock();

    assertLeavesNoThread(
        () -> {
          try (TieredCaches caches = builder.build()) {
            TieredCache<String, String> cache =
                caches
                    .define("c", String.class, String.class)
                    .localMaximumSize(5)
                    .build(key -> key);
            cache.async().getAll(IntStream.range(0, 50).mapToObj(i -> "k" + i).toList()).join();
            cache.put("k", "v");
            var unusedWatch = cache.watch("k");
            cache.clear();
            assertThat(meters.getMeters()).hasSizeGreaterThan(30);
          }
        });

    assertThat(meters.getMeters()).hasSize(1);
    eventually().until(() -> rig.redis().infoNumber("connected_clients") == 1);
  }

  @Test
  void aRefusedBuildLeavesNoThreadOrMeter() {
    rig.closing(direct().build()).close();
    var meters = new SimpleMeterRegistry();

    assertLeavesNoThread(
        () ->
            assertThatIllegalStateException()
                .isThrownBy(() -> direct().meterRegistry(meters).shards(4).build())
                .withMessageContainingAll("shard count of 1", "set to 4"));

    assertThat(meters.getMeters()).isEmpty();
  }

  @Test
  void aWrongPasswordIsRefusedAtBuildWithoutBeingShown() {
    rig.redis().call("ACL", "SETUSER", "app", "on", ">right", "~*", "&*", "+@all");
    String uri = rig.redis().uri().replace("://", "://app:s3cret@");

    assertThatIllegalStateException()
        .isThrownBy(() -> direct().redis(uri).build())
        .withMessageContaining("password")
        .withMessageNotContaining("s3cret");
  }

  @Test
  void aBorrowedClientStaysOpenAndUnsubscribed() {
    var config = new Config().setNettyThreads(2).setThreads(2);
    config.useSingleServer().setAddress(rig.redis().uri()).setConnectionMinimumIdleSize(1);
    RedissonClient client = Redisson.create(config);
    rig.<AutoCloseable>closing(() -> client.shutdown(0, 1, TimeUnit.SECONDS));

    try (TieredCaches unused = TieredCaches.builder().redisson(client).namespace("n").build()) {
      eventually().until(() -> rig.redis().strings("PUBSUB", "SHARDCHANNELS").size() == 3);
    }

    assertThat(client.getAtomicLong("counter").incrementAndGet()).isEqualTo(1);
    eventually().until(() -> rig.redis().strings("PUBSUB", "SHARDCHANNELS").isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void aClosedNodeRefusesEveryCallEvenForAKeyThatWasInL1(Api api) {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> cache = api.of(node.cache());
    cache.put("k", "v");
    Lookup<String> miss = cache.lookup("other");

    node.caches().close();
    node.caches().close();

    assertThat(
            List.<ThrowingCallable>of(
                () -> cache.get("k"),
                () -> cache.get("k", key -> "v"),
                () -> cache.getIfPresent("k"),
                () -> cache.getAll(List.of("k", "other")),
                () -> cache.read("k"),
                () -> cache.lookup("k"),
                () -> miss.fill("v"),
                () -> cache.put("k", "v"),
                () -> cache.writeThrough("k", () -> "v"),
                () -> cache.invalidate("k"),
                () -> cache.invalidateAll(List.of("k", "other")),
                cache::clear,
                () -> cache.watch("k"),
                () -> node.caches().invalidateTag("t"),
                () -> node.caches().define("late", String.class, String.class).build()))
        .allSatisfy(
            call ->
                assertThatIllegalStateException()
                    .isThrownBy(call)
                    .withMessage("The caches of namespace 'test' are closed"));
    assertThat(cache.stats().puts()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void closeFailsReadsThatWaitAndFreesTheLeases(Api api) throws Exception {
    var meters = new SimpleMeterRegistry();
    Rig.TestNode node =
        rig.node(builder -> builder.leaseTime(Duration.ofHours(1)).meterRegistry(meters));
    TieredCache<String, String> cache =
        api.of(node.define().maxConcurrentLoads(1).build(rig.source));
    TieredCache<String, String> other = rig.node().cache();
    List<Gate> gates = Stream.of("here", "there").map(rig.source::pauseNextLoad).toList();
    Future<String> loading = rig.inBackground(() -> cache.get("here"));
    var unused = other.async().get("there");
    gates.forEach(Gate::awaitArrival);
    List<Future<String>> waiting =
        Stream.of("here", "there", "queued")
            .map(key -> rig.inBackground(() -> cache.get(key)))
            .toList();
    eventually().until(() -> cache.stats().leaseWaits() == 1);
    eventually().until(() -> meters.get("l1l2.loads.waiting").gauge().value() == 1);

    node.caches().close();

    for (Future<String> read : waiting) {
      assertThatThrownBy(() -> read.get(30, TimeUnit.SECONDS))
          .hasCauseInstanceOf(IllegalStateException.class)
          .hasMessageContaining("closed");
    }
    assertThat(rig.redis().strings("KEYS", "*:c:*")).singleElement().asString().endsWith(":there");
    gates.forEach(Gate::open);
    eventually().until(loading::isDone);
  }

  @Test
  void closeSendsTheFillsAndInvalidationsThatAreUnderWay() {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> cache = node.cache();
    cache.put("removed", "old");
    node.proxy().delayRequests(Duration.ofMillis(20));

    assertThat(cache.get("loaded", key -> "v")).isEqualTo("v");
    CompletableFuture<Invalidation> removal = cache.async().invalidate("removed");
    node.caches().close();

    assertThat(removal.join().isAcknowledged()).isTrue();
    TieredCache<String, String> next = rig.node().cache();
    assertThat(next.getIfPresent("loaded")).isEqualTo("v");
    assertThat(next.getIfPresent("removed")).isNull();
  }
}
