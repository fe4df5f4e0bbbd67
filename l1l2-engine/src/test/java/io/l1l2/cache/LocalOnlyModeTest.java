package io.l1l2.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.serialization.EncodeException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LocalOnlyModeTest {
  private final AtomicLong now = new AtomicLong(Long.MAX_VALUE - Duration.ofSeconds(20).toNanos());
  private final TieredCaches caches = TieredCaches.builder().localOnly().clock(now::get).build();
  private final AtomicInteger loads = new AtomicInteger();
  private final TieredCache<String, Integer> cache =
      caches
          .define("c", String.class, Integer.class)
          .refreshAhead(false)
          .build(key -> loads.incrementAndGet());

  @AfterEach
  void close() {
    caches.close();
  }

  private void advance(long seconds) {
    now.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }

  @Test
  void valuesOutliveLocalTtlAndExpireWithinTheLastTenthOfTtl() {
    List<String> keys = IntStream.range(0, 1000).mapToObj(i -> "k" + i).toList();
    assertThat(cache.getAll(keys)).hasSize(1000);
    Supplier<Long> present =
        () -> keys.stream().filter(key -> cache.getIfPresent(key) != null).count();

    advance(539);
    assertThat(present.get()).isEqualTo(1000);
    advance(31);
    assertThat(present.get()).isBetween(350L, 650L);
    advance(30);
    assertThat(present.get()).isZero();
  }

  @Test
  void anAbsenceLastsThirtySeconds() {
    assertThat(cache.get("k", key -> null)).isNull();

    advance(26);
    assertThat(cache.get("k")).isNull();
    advance(4);
    assertThat(cache.get("k")).isEqualTo(1);
  }

  @Test
  void everyWriteTakesEffectAndIsAcknowledged() {
    assertThat(cache.put("k", 100).isAcknowledged()).isTrue();
    assertThat(cache.async().get("k")).isCompletedWithValue(100);
    assertThat(cache.writeThrough("k", () -> 200).value()).isEqualTo(200);
    assertThat(cache.getIfPresent("k")).isEqualTo(200);
    assertThat(cache.invalidate("k").isAcknowledged()).isTrue();
    assertThat(cache.get("k")).isEqualTo(1);
    assertThat(cache.async().clear().join().isAcknowledged()).isTrue();
    cache.lookup("k").fill(300);
    assertThat(cache.get("k")).isEqualTo(300);
    assertThat(caches.stats())
        .isEqualTo(new NodeStats(0, 0, Duration.ZERO, 0, 0, 0, 0, 0, 0, 0, 0));
  }

  @Test
  void aLoadOrLookupThatAnInvalidationOvertakesIsNotCached() {
    Lookup<Integer> miss = cache.lookup("looked up");
    cache.invalidate("looked up");
    miss.fill(1);
    assertThat(cache.get("loaded", key -> cache.clear().isAcknowledged() ? 1 : 0)).isEqualTo(1);

    assertThat(cache.getIfPresent("looked up")).isNull();
    assertThat(cache.getIfPresent("loaded")).isNull();
  }

  @Test
  void aWriteThroughThatCommitsAndThenThrowsOutdatesEarlierSnapshots() {
    var snapshotAt = new AtomicLong();
    assertThatThrownBy(
            () ->
                cache.writeThrough(
                    "k",
                    () -> {
                      snapshotAt.set(
                          System.nanoTime()); // A transaction begins, and then the write commits.
                      throw new IllegalStateException("the reply to the commit was lost");
                    }))
        .hasMessageContaining("was lost");

    cache.lookup("k").fillFromSnapshot(-1, snapshotAt.get());

    assertThat(cache.getIfPresent("k")).isNull();
  }

  @Test
  void aWriteThroughThatAnInvalidationOverlapsIsNotCached() {
    cache.writeThrough("k", () -> cache.invalidate("k").isAcknowledged() ? 1 : 0);
    assertThat(cache.getIfPresent("k")).isNull();
  }

  @Test
  void nodesShareNothing() {
    cache.put("k", 1);

    try (TieredCaches other = TieredCaches.builder().localOnly().build()) {
      assertThat(other.define("c", String.class, Integer.class).build().getIfPresent("k")).isNull();
    }
  }

  @Test
  void aUnitTestSeesWhatRedisModeWouldRefuse() {
    TieredCache<String, String> small =
        caches.define("small", String.class, String.class).maxValueBytes(10).build();

    assertThatThrownBy(() -> small.put("k", "x".repeat(11))).isInstanceOf(EncodeException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> cache.get("k".repeat(1025)));
  }
}
