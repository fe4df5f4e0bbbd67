package io.l1l2.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.l1l2.cache.internal.node.EngineAccess;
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
  void cachesShareACodecOnlyIfTheyAreDefinedAlike() {
    try (TieredCaches node = TieredCaches.builder().localOnly().build()) {
      Object plain = formatOf(node.define("plain", String.class, Number.class));

      assertThat(formatOf(node.define("same", Long.class, Number.class))).isSameAs(plain);
      assertThat(
              List.of(
                  plain,
                  formatOf(node.define("type", String.class, String.class)),
                  formatOf(node.define("sub", String.class, Number.class).subtypes(Long.class)),
                  formatOf(node.define("own", String.class, Number.class).allowedPackages("a.b")),
                  formatOf(node.define("size", String.class, Number.class).maxValueBytes(99))))
          .doesNotHaveDuplicates();
    }
  }

  private static Object formatOf(CacheDefinition<?, ?> definition) {
    return new EngineAccess<>(definition.build()).format();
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
