package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.LoadRejectedException;
import io.l1l2.cache.LoadRejectedException.Reason;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SourceProtectionTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void loadsPastTheBulkheadWaitAndThoseBeyondItsQueueAreShed() {
    var node = new Probe(rig);
    Gate gate = rig.closing(new Gate());
    TieredCache<String, String> cache =
        node.define()
            .maxConcurrentLoads(2)
            .maxWaitingLoads(3)
            .waitLimit(ofMinutes(1))
            .loadTimeout(ofMinutes(1))
            .build(
                key -> {
                  gate.pass();
                  return key;
                });
    List<CompletableFuture<String>> admitted =
        Probe.keys("k", 0, 5).stream().map(cache.async()::get).toList();
    eventually().until(() -> node.meter("l1l2.loads.waiting") == 3 && gate.arrivals() == 2);

    assertRejected(cache, "shed", Reason.BULKHEAD_FULL);
    assertRejected(cache.fromSource(), "shed", Reason.BULKHEAD_FULL);

    assertThat(node.meter("l1l2.loads.running")).isEqualTo(2);
    assertThat(node.meter("l1l2.loads", "result", "rejected")).isEqualTo(2);
    gate.open();
    assertThat(admitted.stream().map(CompletableFuture::join)).isEqualTo(Probe.keys("k", 0, 5));
    assertThat(cache.get("shed")).isEqualTo("shed");
  }

  @Test
  void aLoadThatWaitsPastTheWaitLimitIsShed() {
    TieredCache<String, String> cache =
        new Probe(rig).define().maxConcurrentLoads(1).waitLimit(ofMillis(50)).build(rig.source);
    Gate gate = rig.closing(rig.source.pauseNextLoad("slow"));
    var unused = cache.async().get("slow");
    gate.awaitArrival();

    assertRejected(cache, "k", Reason.BULKHEAD_FULL);
    assertThat(rig.source.loads("k")).isZero();
  }

  @Test
  void theBreakerOpensAfterFailuresInARowAndHitsGoOn() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define().circuitBreaker(3, ofHours(1)).build(SourceProtectionTest::failIfBad);
    fail(cache, 2);
    cache.get("good");
    fail(cache, 2);
    assertThat(node.meter("l1l2.source.circuit.open")).isZero();
    fail(cache, 1);

    assertRejected(cache, "other", Reason.CIRCUIT_OPEN);
    assertThat(cache.get("good")).isEqualTo("good");
    assertThat(node.meter("l1l2.source.circuit.open")).isEqualTo(1);
    assertThat(node.meter("l1l2.loads", "result", "failure")).isEqualTo(5);
  }

  @Test
  void afterItsDelayTheBreakerLetsOneTrialThrough() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define().circuitBreaker(3, ofMillis(50)).build(SourceProtectionTest::failIfBad);
    fail(cache, 3);
    eventually().until(() -> node.meter("l1l2.source.circuit.open") == 0);
    Gate gate = rig.source.pauseNextLoad("trial");
    CompletableFuture<String> trial = cache.async().get("trial", rig.source);
    gate.awaitArrival();

    assertRejected(cache, "other", Reason.CIRCUIT_OPEN);
    gate.open();
    trial.join();
    assertThat(cache.get("other")).isEqualTo("other");
  }

  @Test
  void theRateLimitRejectsWhatItCannotFitIntoTheWaitLimit() {
    var node = new Probe(rig);
    long start = System.nanoTime();
    TieredCache<String, String> cache =
        node.define().maxLoadsPerSecond(5).waitLimit(Duration.ZERO).build(rig.source);

    List<CompletableFuture<Throwable>> outcomes =
        Probe.keys("k", 0, 200).stream()
            .map(key -> cache.async().get(key).handle((value, failure) -> failure))
            .toList();

    List<Throwable> failures =
        outcomes.stream().map(CompletableFuture::join).filter(failure -> failure != null).toList();
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start) + 1;
    assertThat((long) rig.source.loads()).isBetween(5L, 5 * seconds);
    assertThat(failures)
        .hasSize(200 - rig.source.loads())
        .allMatch(
            failure ->
                failure.getCause() instanceof LoadRejectedException e
                    && e.reason() == Reason.RATE_LIMITED);
  }

  @Test
  void withRedisKilledUnderLoadTheBulkheadHoldsAndTheNodesRecover() throws Exception {
    int bulkhead = 4;
    var stop = new AtomicBoolean();
    List<Rig.TestNode> nodes = new ArrayList<>();
    List<TieredCache<String, String>> caches = new ArrayList<>();
    List<AtomicInteger> peaks = new ArrayList<>();
    List<Future<?>> readers = new ArrayList<>();
    for (int n = 0; n < 2; n++) {
      var running = new AtomicInteger();
      var peak = new AtomicInteger();
      Rig.TestNode node = rig.node(builder -> builder.redisTimeout(ofSeconds(1)));
      TieredCache<String, String> cache =
          node.define()
              .localMaximumSize(50)
              .maxConcurrentLoads(bulkhead)
              .build(
                  key -> {
                    peak.accumulateAndGet(running.incrementAndGet(), Math::max);
                    Thread.sleep(5);
                    running.decrementAndGet();
                    return key;
                  });
      for (int thread = 0; thread < 16; thread++) {
        var random = new SplittableRandom(readers.size());
        readers.add(
            rig.inBackground(
                () -> {
                  while (!stop.get()) {
                    String key = "k" + random.nextInt(300);
                    assertThat(cache.get(key)).isEqualTo(key);
                  }
                  return null;
                }));
      }
      nodes.add(node);
      caches.add(cache);
      peaks.add(peak);
    }
    eventually().until(() -> caches.stream().allMatch(cache -> cache.stats().l2Hits() > 500));

    peaks.forEach(peak -> peak.updateAndGet(before -> before > bulkhead ? before : 0));
    rig.redis().kill();
    for (TieredCache<String, String> cache : caches) {
      long loads = cache.stats().loads();
      eventually().until(() -> cache.stats().loads() > loads + 300);
    }
    long restarted = System.nanoTime();
    rig.redis().restart();
    eventually()
        .until(() -> nodes.stream().allMatch(node -> node.caches().stats().shardsDown() == 0));
    long recoveryMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - restarted);
    for (TieredCache<String, String> cache : caches) {
      long hits = cache.stats().l2Hits();
      eventually().until(() -> cache.stats().l2Hits() > hits + 500);
    }
    stop.set(true);
    for (Future<?> reader : readers) {
      reader.get();
    }

    System.out.printf(
        "Redis killed: peak source calls %s; recovered in %d ms%n", peaks, recoveryMillis);
    assertThat(peaks).allMatch(peak -> peak.get() == bulkhead);
    caches.get(0).put("k0", "changed");
    eventually().until(() -> "changed".equals(caches.get(1).get("k0")));
  }

  private static String failIfBad(String key) throws IOException {
    if (key.equals("bad")) {
      throw new IOException("down");
    }
    return key;
  }

  private static void fail(TieredCache<String, String> cache, int times) {
    for (int i = 0; i < times; i++) {
      assertThatThrownBy(() -> cache.get("bad")).hasRootCauseMessage("down");
    }
  }

  private static void assertRejected(TieredCache<String, String> cache, String key, Reason reason) {
    assertThatThrownBy(() -> cache.get(key))
        .isInstanceOfSatisfying(
            LoadRejectedException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }
}
