package io.l1l2.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What a cache costs that nobody uses. */
class IdleCachesTest {
  private static final int CACHES = 200;

  private static void defineMany(TieredCaches node) {
    for (int i = 0; i < CACHES; i++) {
      var unused = node.define("idle" + i, String.class, String.class).build(key -> key);
    }
  }

  @Test
  void idleCachesAreNotTicked() {
    var clockReads = new AtomicInteger(); // A cache's tick reads the clock.
    try (TieredCaches node =
        TieredCaches.builder().localOnly().clock(clockReads::incrementAndGet).build()) {
      defineMany(node);
      await()
          .pollInterval(Duration.ofMillis(300))
          .during(Duration.ofMillis(600))
          .until(() -> clockReads.getAndSet(0) == 0);
    }
  }

  @Test
  void definingAndClosingACacheDoesNotGoThroughTheOthersMeters() {
    var searches = new AtomicInteger();
    var meters =
        new SimpleMeterRegistry() {
          @Override
          public List<Meter> getMeters() {
            searches.incrementAndGet();
            return super.getMeters();
          }

          @Override
          public void forEachMeter(Consumer<? super Meter> consumer) {
            searches.incrementAndGet();
            super.forEachMeter(consumer);
          }
        };
    try (TieredCaches node = TieredCaches.builder().localOnly().meterRegistry(meters).build()) {
      defineMany(node);
      assertThat(meters.find("cache.puts").meters()).hasSize(CACHES);
    }
    assertThat(searches.get()).isLessThan(5);
    assertThat(meters.getMeters()).isEmpty();
  }
}
