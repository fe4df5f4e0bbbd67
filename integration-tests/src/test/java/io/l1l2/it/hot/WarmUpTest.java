package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.WarmUpProgress;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WarmUpTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void itLoadsInThrottledBatchesAndReportsProgress() {
    var node = new Probe(rig);
    List<Integer> batches = new CopyOnWriteArrayList<>();
    TieredCache<String, String> cache =
        node.define()
            .bulkLoader(
                keys -> {
                  batches.add(keys.size());
                  return Probe.echo(keys);
                })
            .build();
    List<Integer> progress = new CopyOnWriteArrayList<>();
    long start = System.nanoTime();

    WarmUpProgress<String> result =
        cache.warmUp(Probe.keys("k", 0, 450), 1_000, step -> progress.add(step.warmed())).join();

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(ofMillis(400));
    assertThat(result).isEqualTo(new WarmUpProgress<String>(450, 450, 0, Map.of()));
    assertThat(batches).containsExactly(100, 100, 100, 100, 50);
    assertThat(progress).containsExactly(100, 200, 300, 400, 450);
    assertThat(node.meter("l1l2.keys.warmed")).isEqualTo(450);
    assertThat(cache.read("k449").level()).isEqualTo(Read.Level.L1);

    TieredCache<String, String> second = rig.node().cache();
    assertThat(second.warmUp(Probe.keys("k", 0, 450), 100_000, step -> {}).join().warmed())
        .isEqualTo(450);
    assertThat(rig.source.loads()).isZero();
  }

  @Test
  void failuresAreReportedAndDoNotStopIt() {
    TieredCache<String, String> cache =
        new Probe(rig)
            .define()
            .build(
                key -> {
                  if (key.startsWith("bad")) {
                    throw new IOException("down");
                  }
                  return key;
                });
    List<String> keys = new ArrayList<>(List.of("x".repeat(100_000), "good0"));
    keys.addAll(Probe.keys("bad", 0, 20));
    keys.addAll(Probe.keys("good", 0, 30));

    WarmUpProgress<String> result = cache.warmUp(keys, 100_000, step -> {}).join();

    assertThat(List.of(result.total(), result.warmed(), result.failed()))
        .containsExactly(51, 30, 21);
    assertThat(result.errors()).hasSize(10);
    assertThat(result.errors().get(keys.get(0))).isInstanceOf(IllegalArgumentException.class);
    assertThat(result.errors().get("bad0")).hasRootCauseMessage("down");
  }

  @Test
  void cancellingStopsItAfterTheCurrentBatch() {
    TieredCache<String, String> cache = new Probe(rig).define().build(rig.source);
    Gate gate = rig.source.pauseNextLoad("k0");
    CompletableFuture<?> run = cache.warmUp(Probe.keys("k", 0, 100), 10, step -> {});
    gate.awaitArrival();

    run.cancel(false);
    gate.open();

    Probe.steadily(() -> rig.source.loads() == 1);
  }

  @Test
  void keysWarmedAtOnceDoNotReloadAtOnce() {
    assertThat(busiestSlice(3_000, definition -> definition)).isLessThanOrEqualTo(0.2);
  }

  @Test
  void withoutJitterTheyDo() {
    assertThat(busiestSlice(500, definition -> definition.ttlJitter(0))).isGreaterThan(0.2);
  }

  @Tag("soak")
  @Test
  void aHundredThousandKeysWarmedAtOnceDoNotReloadAtOnce() {
    assertThat(busiestSlice(100_000, definition -> definition)).isLessThanOrEqualTo(0.2);
  }

  /**
   * Warms the keys at one instant of the node's clock, then reads all of them in each hundredth of
   * their ttl. Returns the greatest share of their reloads that fell into one hundredth.
   */
  private double busiestSlice(int count, UnaryOperator<CacheDefinition<String, String>> settings) {
    var node = new Probe(rig);
    var loads = new AtomicLong();
    TieredCache<String, String> cache =
        settings
            .apply(node.define().ttl(ofMinutes(100)).localMaximumSize(count))
            .bulkLoader(
                keys -> {
                  loads.addAndGet(keys.size());
                  return Probe.echo(keys);
                })
            .build();
    List<String> keys = Probe.keys("k", 0, count);
    cache.warmUp(keys, Integer.MAX_VALUE, step -> {}).join();
    // A refresh gives way to any lease, also to one whose value is still on its way to Redis.
    TieredCache<String, String> other = rig.node().define().localMaximumSize(0).build();
    eventually().until(() -> keys.stream().allMatch(key -> other.getIfPresent(key) != null));
    long busiest = 0;
    for (int slice = 0; slice < 100; slice++) {
      node.advance(ofMinutes(1));
      long before = loads.get();
      cache.getAll(keys);
      busiest = Math.max(busiest, loads.get() - before);
    }
    System.out.printf("%d warmed keys: at most %d reloads in 1%% of ttl%n", count, busiest);
    assertThat(loads).hasValue(2L * count);
    return (double) busiest / count;
  }
}
