package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Gate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** P6: no fault of Redis fails a read or loses an invalidation. */
class RedisIsOptionalTest extends Scenario {
  @Test
  void aNodeThatStartsBeforeRedisAttachesLater() {
    rig.redis().kill();
    Member early = member(ownClient(IMPATIENT));
    assertThat(early.get()).isEqualTo(OLD);

    rig.redis().restart();
    confirm(early.node());
    Write.PUT.acknowledgedOn(member());
    confirm(early.node());
    assertThat(early.get()).isEqualTo(NEW);
    assertThat(rig.source.loads()).isOne();
  }

  @Test
  void aFrozenRedisFailsNoCallAndWritesAreReplayed() {
    Member a = member(ownClient(builder -> builder.redisTimeout(Duration.ofMillis(200))));
    Member b = member();
    warm(b);
    rig.redis().pause();
    assertThat(a.get()).isEqualTo(OLD);
    eventually().until(() -> a.node().caches().stats().shardsDown() == 1);

    assertThat(a.cache().getAll(keys(100))).isEmpty();
    // With the breaker open, a call has its outcome before it returns.
    rig.source.set(KEY, NEW);
    assertThat(a.cache().async().invalidate(KEY)).isDone();
    assertThat(a.queued()).isOne();

    rig.redis().resume();
    eventually().until(() -> a.queued() == 0);
    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
  }

  @Test
  void theBulkheadShieldsTheSource() {
    rig.redis().kill();
    Gate gate = rig.closing(new Gate());
    var running = new AtomicInteger();
    var most = new AtomicInteger();
    TieredCache<String, String> cache =
        ownClient(IMPATIENT)
            .define()
            .maxConcurrentLoads(4)
            .build(
                key -> {
                  most.accumulateAndGet(running.incrementAndGet(), Math::max);
                  gate.pass();
                  running.decrementAndGet();
                  return key;
                });
    List<CompletableFuture<String>> reads = keys(100).stream().map(cache.async()::get).toList();
    gate.awaitArrivals(4);
    gate.open();
    assertThat(reads.stream().map(CompletableFuture::join)).isEqualTo(keys(100));
    assertThat(most).hasValue(4);
  }

  @ParameterizedTest
  @EnumSource
  void writesInvalidateWhenRedisIsOutOfMemory(Write write) {
    Member a = member();
    Member b = member();
    warm(a, b);
    rig.redis().call("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");
    assertThatThrownBy(() -> rig.redis().call("SET", "x", "y")).hasMessageContaining("OOM");

    write.acknowledgedOn(a);

    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
    assertThat(a.get()).isEqualTo(NEW);
  }

  @Test
  void scriptFlushGoesUnnoticed() {
    Member a = member(ownClient(builder -> {}));
    Member b = member(ownClient(builder -> {}));
    warm(a, b);
    rig.redis().call("SCRIPT", "FLUSH");
    Write.PUT.acknowledgedOn(a);
    confirm(b.node());
    assertThat(b.cached()).isEqualTo(NEW);
    assertThat(a.node().caches().stats().redisFailures()).isZero();
    assertThat(b.node().caches().stats().redisFailures()).isZero();
  }

  @Test
  void aNodeWithAnotherShardCountIsRefusedAndHarmsNobody() {
    Member a = member();
    warm(a);
    for (int shards : new int[] {4, 64}) {
      assertThatThrownBy(() -> rig.node(builder -> builder.shards(shards)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining(
              "has a shard count of 1 in Redis, but this node is set to " + shards);
    }
    confirm(a.node());
    assertThat(a.cache().read(KEY).level()).isEqualTo(Read.Level.L1);
    assertThat(member().cached()).isEqualTo(OLD);
  }

  @Test
  @Tag("soak")
  void aBlackHoleOf30SecondsBoundsEveryCallAndNeedsNoHelp() {
    TestNode node = rig.node(builder -> builder.redisTimeout(Duration.ofMillis(200)));
    Member a = member(node);
    Member b = member();
    warm(b);
    node.proxy().blackHole();
    var slowest = new AtomicLong();
    var calls = new AtomicInteger();
    Consumer<Runnable> timed =
        call -> {
          long start = System.nanoTime();
          call.run();
          slowest.accumulateAndGet(System.nanoTime() - start, Math::max);
        };
    timed.accept(() -> Write.INVALIDATE.on(a));
    eventually()
        .atMost(Duration.ofMinutes(1))
        .during(Duration.ofSeconds(30))
        .untilAsserted(
            () -> {
              String key = "key" + calls.incrementAndGet();
              rig.source.set(key, NEW);
              timed.accept(() -> a.cache().get(key));
              timed.accept(() -> a.cache().invalidate(key));
              assertThat(a.get()).isEqualTo(NEW);
            });

    node.proxy().cut();
    node.proxy().heal();
    long healed = System.nanoTime();
    eventually().until(() -> a.queued() == 0 && NEW.equals(b.get()));
    System.out.printf(
        "Black hole: slowest of %d calls %d ms, recovered in %d ms%n",
        2 * calls.get(), slowest.get() / 1_000_000, (System.nanoTime() - healed) / 1_000_000);
    assertThat(Duration.ofNanos(slowest.get())).isLessThan(Duration.ofMillis(500));
  }
}
