package io.l1l2.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Caffeine gets L1's entries only when it is about to be needed. No bound may suffer from that. */
class LocalBoundsTest {
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final TieredCaches node =
      TieredCaches.builder().localOnly().localMaximumBytes(10 << 20).meterRegistry(meters).build();

  @AfterEach
  void close() {
    node.close();
  }

  /** Negative keys are absent. */
  private TieredCache<Integer, String> cache(String name, int values, int absences) {
    return node.define(name, Integer.class, String.class)
        .localOnly()
        .localMaximumSize(values)
        .maxAbsentEntries(absences)
        .build(key -> key < 0 ? null : "value");
  }

  private double bytes() {
    return meters.get("l1l2.local.bytes").gauge().value();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1023, 1024, 10_000})
  void neitherValuesNorAbsencesEverExceedTheirBound(int bound) {
    TieredCache<Integer, String> cache = cache("bounded", bound, bound);
    for (int i = 1; i <= bound + 100; i++) {
      cache.get(i);
      cache.get(-i);
      assertThat(cache.stats().localSize()).isEqualTo(2L * Math.min(i, bound));
    }
    assertThat(cache.stats().evictions()).isEqualTo(200);
  }

  @Test
  void aKeyThatWasWatchedBeforeL1FilledStaysAndCountsOnlyOnceItIsLetGo() {
    TieredCache<Integer, String> cache = cache("pinned", 100, 100);
    try (Watch<String> unused = cache.watch(0)) {
      IntStream.rangeClosed(1, 1000).forEach(cache::get);
      assertThat(cache.stats().localSize()).isEqualTo(101);
      assertThat(cache.stats().loads()).isEqualTo(1001);
      assertThat(cache.read(0).level()).isEqualTo(Read.Level.L1);
    }
    assertThat(cache.stats().localSize()).isEqualTo(100);
  }

  @Test
  void anL1WithNoRoomHoldsOnlyWatchedKeys() {
    TieredCache<Integer, String> cache = cache("none", 0, 1);
    try (Watch<String> unused = cache.watch(0)) {
      for (int key : new int[] {1, 2, 1, 2}) {
        assertThat(cache.read(key).level()).isEqualTo(Read.Level.SOURCE);
      }
      assertThat(cache.read(0).level()).isEqualTo(Read.Level.L1);
    }
    assertThat(cache.stats().localSize()).isZero();
    assertThat(bytes()).isZero();
  }

  @Test
  void theByteBudgetSparesTheKeysThatAreReadInACacheFarFromItsBound() {
    TieredCache<Integer, String> cache = cache("wide", 10_000_000, 100);
    IntStream.range(100, 50_000).forEach(cache::get);
    assertThat(cache.stats().evictions()).isPositive();

    long loads = cache.stats().loads();
    for (int key = 50_000; key < 100_000; key++) {
      cache.get(key);
      cache.get(key % 100);
    }
    assertThat(bytes()).isLessThanOrEqualTo(10 << 20);
    assertThat(cache.stats().loads() - loads).isBetween(50_100L, 50_150L);
  }

  @Test
  void theBooksBalanceWhenThreadsRaceAsL1Fills() {
    for (int round = 0; round < 4; round++) {
      TieredCache<Integer, String> cache = cache("raced" + round, 3000, 300);
      List<CompletableFuture<Void>> threads =
          IntStream.range(4 * round, 4 * round + 4)
              .mapToObj(
                  seed ->
                      CompletableFuture.runAsync(
                          () -> churn(cache, seed), task -> new Thread(task).start()))
              .toList();
      threads.forEach(CompletableFuture::join);
      // An entry that Caffeine never got would stay on top of a full L1.
      IntStream.range(10_000, 13_000).forEach(cache::get);
      IntStream.range(-10_300, -10_000).forEach(cache::get);
      assertThat(cache.stats().localSize()).isBetween(3290L, 3300L);

      cache.invalidateAll(IntStream.range(-10_300, 13_000).boxed().toList());
      await().until(() -> cache.stats().localSize() == 0);
      assertThat(bytes()).isZero();
    }
  }

  private static void churn(TieredCache<Integer, String> cache, int seed) {
    var random = new SplittableRandom(seed);
    for (int i = 0; i < 3000; i++) {
      int key = random.nextInt(-1000, 6000);
      switch (random.nextInt(10)) {
        case 0 -> cache.invalidate(key);
        case 1 -> cache.put(key, "written");
        case 2 -> cache.watch(key).close();
        default -> cache.get(key);
      }
    }
  }
}
